"""Every route, in the order of the reference."""

from grader.web.api import (
    adjustments,
    assignments,
    courses,
    grades,
    problems,
    student_problems,
    students,
    submissions,
    tokens,
)

SECTIONS = {
    "Problems and marking": problems.routes,
    "A student's work": student_problems.routes + submissions.routes,
    "Grades": grades.routes,
    "Courses": courses.routes,
    "Students": students.routes,
    "Assignments": assignments.routes,
    "Extensions and overrides": adjustments.routes,
    "Tokens": tokens.routes,
}
ROUTES = [route for routes in SECTIONS.values() for route in routes]

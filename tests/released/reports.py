"""The outputs that are recorded from a release, and compared with those of later versions.

`create_fixtures.py` imports this module under the released code, so it imports nothing from the project.
"""

import json


def collect_reports(run_command, get_json):
    """Return the site's outputs, keyed by command line or API path.

    `run_command(line)` returns a command's standard output, and `get_json(path)` an API response's body.
    """
    reports = {"/courses": get_json("/courses")}
    for course_id in (course["id"] for course in reports["/courses"]["items"]):
        for export_format in ("csv", "canvas", "moodle"):
            line = f"grades {course_id} --format {export_format}"
            reports[line] = run_command(line).splitlines()
        course_path = f"/courses/{course_id}"
        for suffix in ("/grades", "/grade-changes", "/students", "/assignments"):
            reports[course_path + suffix] = get_json(course_path + suffix)
    for line in ("roster links dm --format csv", "staff link dm"):
        reports[line] = run_command(line).splitlines()
    reports["report dm hw1 --format json"] = json.loads(run_command("report dm hw1 --format json"))
    for suffix in ("", "/extensions", "/overrides"):
        for assignment_id in ("week1", "hw1", "hw2", "exam1", "exam2"):
            path = f"/courses/dm/assignments/{assignment_id}{suffix}"
            reports[path] = get_json(path)
    for assignment_id, student_id, exercise_number in (
        ("week1", "001", 1),
        ("hw1", "001", 1),
        ("hw1", "001", 3),
        ("hw1", "002", 1),
        ("hw2", "001", 2),
        ("exam1", "001", 1),
        ("exam1", "002", 1),
    ):
        path = f"/courses/dm/assignments/{assignment_id}/students/{student_id}/exercises/{exercise_number}/submissions"
        reports[path] = get_json(path)
    reports["/tokens"] = get_json("/tokens")
    return reports

"""The consequences of a policy change that no student's marks show: exposed keys and stale marks."""

from collections import Counter
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from exercises.notation import format_exact
from exercises.text import Plural, Text
from grader.common import clock
from grader.problem_sets.assignment_policy import AssignmentPolicy
from grader.progress.class_snapshot import is_open
from grader.progress.consequences import Consequence
from grader.progress.effective_policy import EffectivePolicy, compute_effective_policy
from grader.progress.key_exposure import is_problem_shared
from grader.storage.models.core import Assignment, Exercise, IssuedProblem, Person, Submission

REGRADE_NEEDED = Text("Some submissions were marked with another follow-through credit. Regrade to update them.")


def check_due_time(
    old_rules: AssignmentPolicy | None, rules: AssignmentPolicy, zone: str, now: datetime
) -> list[Consequence]:
    """Report a due time or a closing time that this change puts in the past. `old_rules` is None at publication."""
    policy = compute_effective_policy(rules, zone, None, None)
    old_policy = old_rules and compute_effective_policy(old_rules, zone, None, None)
    if policy.closes and policy.has_closed(now) and not (old_policy and old_policy.has_closed(now)):
        time = clock.format_time(policy.closes, zone)
        if rules.mode.reveals_solutions:
            message = Text("It closes at {time}, which has passed, so its solutions open at once.", time=time)
        else:
            message = Text("It closes at {time}, which has passed, so no more work on it counts.", time=time)
    elif policy.due and policy.is_late(now) and not (old_policy and old_policy.is_late(now)):
        time = clock.format_time(policy.due, zone)
        message = Text("It is due at {time}, which has passed, so new work is late.", time=time)
    else:
        return []
    return [Consequence("due_in_past", message)]


def check_exam_secrecy(assignment: Assignment, rules: AssignmentPolicy, zone: str, now: datetime) -> list[Consequence]:
    """Report an exam that `rules` would show to students early. `assignment` still has its old rules."""
    if not (assignment.rules.mode.is_timed and assignment.has_unreleased_results):
        return []
    if not rules.mode.is_timed:
        message = Text("It stops being an exam, so students and assistants see its problems and marks with no release.")
        return [Consequence("exam_mode_changes", message)]
    old_policy, policy = (compute_effective_policy(version, zone, None, None) for version in (assignment.rules, rules))
    if not old_policy.has_opened(now) and is_open(policy, now):
        return [Consequence("exam_opens", Text("The exam has not opened yet, and would open at once."))]
    return []


def check_seen_solutions(
    session: Session, assignment: Assignment, old_policy: EffectivePolicy, policy: EffectivePolicy, now: datetime
) -> list[Consequence]:
    """Report shared solutions that students have seen, if `policy` adds time or attempts to `old_policy`."""
    is_later = old_policy.closes is not None and (policy.closes is None or policy.closes > old_policy.closes)
    allows_more = is_later or (policy.attempts or 0) > (old_policy.attempts or 0)
    if assignment.rules.is_practice or policy.has_closed(now) or not allows_more:
        return []
    query = (
        sa.select(sa.func.min(IssuedProblem.id), sa.func.count(IssuedProblem.person_id.distinct()))
        .join_from(IssuedProblem, Exercise)
        .join(Person)
        .where(Exercise.assignment_id == assignment.id, ~Exercise.voided, Person.role == "student")
        .where(IssuedProblem.revealed_at.is_not(None))
        .group_by(Exercise.id, IssuedProblem.shared)  # all that `is_problem_shared` depends on
    )
    student_counts: Counter[int] = Counter()
    for issued_id, student_count in session.execute(query).all():
        if is_problem_shared(issued := session.get_one(IssuedProblem, issued_id)):
            student_counts[issued.exercise.number] = max(student_counts[issued.exercise.number], student_count)
    consequences = []
    for number, student_count in sorted(student_counts.items()):
        message = Plural(
            "{n} student has seen the solution to exercise {number}, which is shared, and could pass it on.",
            "{n} students have seen the solution to exercise {number}, which is shared, and could pass it on.",
            student_count,
            number=number,
        )
        consequences.append(Consequence("solution_seen", message))
    return consequences


def check_submissions(session: Session, assignment: Assignment, rules: AssignmentPolicy) -> list[Consequence]:
    """Report existing submissions that `rules` would leave in need of a regrade, or whose problems they replace."""
    query = sa.select(sa.func.count()).join_from(Submission, Exercise).join(Person, Person.id == Submission.person_id)
    submission_count = session.scalar(query.where(Exercise.assignment_id == assignment.id, Person.role == "student"))
    consequences = []
    if submission_count and rules.follow_through != assignment.rules.follow_through:
        message = Plural(
            "follow_through changes from {old} to {new}. {n} submission keeps its mark until you regrade.",
            "follow_through changes from {old} to {new}. {n} submissions keep their marks until you regrade.",
            submission_count,
            old=format_exact(assignment.rules.follow_through),
            new=format_exact(rules.follow_through),
        )
        consequences.append(Consequence("regrade_needed", message))
    if submission_count and rules.new_problem_per_attempt and not assignment.rules.new_problem_per_attempt:
        replacement = Text("Students who have handed in get a new problem, and what they typed since is not handed in.")
        consequences.append(Consequence("problems_replaced", replacement))
    return consequences

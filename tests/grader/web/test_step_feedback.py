"""What a marked sheet says about a slip, a named mistake and a linkage update."""

import re

import pytest

from exercises import generate, solve
from exercises.catalogue import load_stored_problem
from exercises.presentation.worked_solution import build_worked_solution
from tests.support.api_calls import on_sqlite
from tests.support.helpers import get_correct_answers
from tests.support.pages import get_page

LATER_STEPS_NOTE = "All your later steps kept their marks."


def submit_page(course_fixture, answers):
    return course_fixture.post_form(
        course_fixture.s1, course_fixture.get_sheet_page(course_fixture.s1), answers | {"action": "as-it-is"}
    )


def get_result_html(page):
    return re.search(r'<section class="card result".*?</section>', page.html, re.DOTALL)[0]


@on_sqlite
def test_summary_guides_without_identifying_the_cell(course_fixture):
    course_fixture.publish_assignment("attempts = 3")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    cell_ids = [cell_id for cell_id in key if cell_id.startswith("centroids1.")]
    pages = [submit_page(course_fixture, key | {cell_id: "77"}) for cell_id in cell_ids[:2]]
    for page in pages:
        result_html = get_result_html(page)
        assert f"1 cell out of {len(key)} lost marks." in result_html and LATER_STEPS_NOTE in result_html
        assert 'href="#first-wrong-table"' in result_html and "moves to the mean of its cluster" in result_html
        assert "joins its nearest" not in result_html and 'class="verdict"' not in page.html
        [table_html] = re.findall(r'id="first-wrong-table".*?</table>', page.html, re.DOTALL)
        assert re.findall(r'<input name="([^"]+)"', table_html) == cell_ids
    assert get_result_html(pages[0]).replace("2 attempts left", "1 attempt left") == get_result_html(pages[1])


@on_sqlite
@pytest.mark.parametrize("last_answer", ["", "unreadable"])
def test_summary_does_not_credit_later_steps_that_lost_marks(course_fixture, last_answer):
    course_fixture.publish_assignment("attempts = 3")
    key = course_fixture.get_correct_answers(course_fixture.s1)
    first_id, *_, last_id = key
    page = submit_page(course_fixture, key | {first_id: "77", last_id: last_answer})
    assert "2 cells out of" in page.text and LATER_STEPS_NOTE not in page.text


@on_sqlite
@pytest.mark.parametrize(("follow_through", "lost_cell_count"), [(1, 1), (0.5, 2)])
def test_summary_counts_partial_follow_through_as_a_loss(course_fixture, follow_through, lost_cell_count):
    course_fixture.publish_assignment(
        f"attempts = 3\nfollow_through = {follow_through}", '[[exercise]]\nkind = "sse"\n'
    )
    key = course_fixture.get_correct_answers(course_fixture.s1)
    wss_id, tss_id = ([cell_id for cell_id in key if name in cell_id][-1] for name in ("wss", "tss"))
    page = submit_page(course_fixture, key | {cell_id: str(float(key[cell_id]) + 5) for cell_id in (wss_id, tss_id)})
    assert re.search(r"(\d+) cells? out of", page.text)[1] == str(lost_cell_count)
    assert (LATER_STEPS_NOTE in page.text) == (follow_through == 1)


@on_sqlite
def test_named_mistake_is_visible_once_in_each_step(course_fixture):
    course_fixture.publish_assignment(
        'mode = "practice"', '[[exercise]]\nkind = "distances"\nsettings = { metric = "euclidean" }'
    )
    problem = course_fixture.issue_problem(course_fixture.s1).problem
    page = submit_page(course_fixture, get_correct_answers(load_stored_problem(problem | {"metric": "squared"})))
    [(title, cell_count)] = re.findall(r'<small class="feedback">([^<]+) \((\d+) cells\)</small>', page.html)
    assert page.html.count('class="feedback"') == 1 and int(cell_count) > 5
    [description_id] = re.findall(rf'<p id="(said\d+)">wrong: {re.escape(title)}', page.html)
    assert len(re.findall(rf'aria-describedby="[^"]*\b{description_id}\b', page.html)) == int(cell_count)


@pytest.mark.parametrize("ask", [None, ["heights"]])
@pytest.mark.parametrize("kind_name", ["agglomerative", "merge-clusters"])
def test_solution_names_the_clusters_of_each_update(kind_name, ask):
    problem = generate(kind_name, seed=2).model_copy(update={"ask": ask})
    solution = solve(problem)
    grids = {grid.table: grid for part in build_worked_solution(solution).sections for grid in part.grids}
    update_steps = [step for step in solution.sheet.steps if step.name == "updates"]
    assert update_steps
    for step in update_steps:
        for index, (row, _) in enumerate(grids[step.table].rows):
            assert str(solution.format_working(step, index)).startswith(f"To {row.label}: ")


@on_sqlite
def test_update_is_named_by_its_cluster_only_with_the_solution(course_fixture):
    course_fixture.publish_assignment('mode = "practice"', '[[exercise]]\nkind = "agglomerative"\n')
    page = submit_page(course_fixture, {"update1.1.distance": "777"})
    assert "Update after merge 1 · Other cluster 1" in get_result_html(page)
    client = course_fixture.create_client(course_fixture.s1)
    solution_html = client.post(page.action + "/solution", data=page.fields, follow_redirects=True).text
    assert "Other cluster" not in solution_html
    assert "Update after merge 1 · {A" in get_result_html(get_page(client, page.action + "/attempts/1"))

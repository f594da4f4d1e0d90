"""Edit a draft without a page."""

import secrets

from grader.submissions import attempts, drafts, service
from grader.submissions.cell_merge import build_overwrite


def build_edits(site, issued, answers):
    """Return the edits of a newly opened page that replaces the draft with `answers`."""
    with site.database.engine.connect() as connection:
        draft = drafts.load_sheet_state(connection, issued).draft
    return build_overwrite(draft.cells if draft else {}, answers, secrets.token_hex(4))


def save_answers(site, issued, answers):
    return service.save_edits(site, issued, build_edits(site, issued, answers))


def submit_from_page(site, issued, answers):
    result = attempts.mark_answers(issued, answers).result
    return service.submit_answers(site, issued, answers, result, edits=build_edits(site, issued, answers)).attempt

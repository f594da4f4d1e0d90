"""Assignment and Grade Services. Each platform defines how a score changes its gradebook."""

from datetime import datetime

from flask import request

from tests.support.fake_lms import names
from tests.support.fake_lms.paging import build_page_response
from tests.support.fake_lms.tokens import authorize_course

ACTIVITY = ("Initialized", "Started", "InProgress", "Submitted", "Completed")
GRADING = ("FullyGraded", "PendingManual", "Pending", "Failed", "NotReady")
FILTERS = {"resource_link_id": "resourceLinkId", "resource_id": "resourceId", "tag": "tag"}


def build_service_url(lms, service, course, **values):
    return lms.url(service, course=course.number, **values, **lms.build_service_query(course))


def handle_line_items(lms, course):
    if request.method == "POST":
        return _create_line_item(lms, course)
    course = _authorize_course(lms, course, names.LINE_ITEMS_TYPE, names.LINE_ITEM, names.READ_LINE_ITEM)
    items = [_as_json(lms, course, column) for column in course.columns]
    for parameter, key in FILTERS.items():
        if expected := request.args.get(parameter):
            items = [item for item in items if item.get(key) == expected]
    return build_page_response(lms, items, names.LINE_ITEMS_TYPE)


def get_line_item(lms, course, column):
    if request.method == "POST":  # as when /scores was put after the query
        lms.reject_request(400, "No handler found")
    course = _authorize_course(lms, course, names.LINE_ITEM_TYPE, names.LINE_ITEM, names.READ_LINE_ITEM)
    return _as_json(lms, course, _get_column(lms, course, column)), {"Content-Type": names.LINE_ITEM_TYPE}


def list_results(lms, course, column):
    course = _authorize_course(lms, course, names.RESULTS_TYPE, names.READ_RESULT)
    column = _get_column(lms, course, column)
    user_results = [
        {"userId": user.sub} | result
        for user, grade in column.grades.items()
        if request.args.get("user_id") in (None, user.sub) and (result := lms.build_result(column, grade)) is not None
    ]
    return build_page_response(lms, user_results, names.RESULTS_TYPE)


def post_score(lms, course, column):
    course = _authorize_course(lms, course, names.SCORE_TYPE, names.SCORE)
    column, score = _get_column(lms, course, column), request.get_json(force=True)
    is_valid = (
        isinstance(score.get("userId"), str)
        and score.get("activityProgress") in ACTIVITY
        and score.get("gradingProgress") in GRADING
        and all(isinstance(score.get(key, 0), int | float) for key in ("scoreGiven", "scoreMaximum"))
        and "." in str(score.get("timestamp"))
    )
    if not is_valid:
        lms.reject_request(400, "Incorrect score received")
    return lms.store_score(course, column, score, parse_timestamp(lms, score["timestamp"]))


def parse_timestamp(lms, text):
    try:
        timestamp = datetime.fromisoformat(text)
    except TypeError, ValueError:
        timestamp = None
    if not timestamp or not timestamp.tzinfo:
        lms.reject_request(400, "Provided timestamp is not a valid timestamp")
    return timestamp.timestamp()


def _create_line_item(lms, course):
    course, item = _authorize_course(lms, course, names.LINE_ITEM_TYPE, names.LINE_ITEM), request.get_json(force=True)
    if not item.get("label") or not isinstance(item.get("scoreMaximum"), int | float):
        lms.reject_request(400, "label and scoreMaximum are required")
    link = next((link for link in course.links if link.id == item.get("resourceLinkId")), None)
    if "resourceLinkId" in item and not link:
        lms.reject_request(404, "The specified resource link was not found")
    if link:
        lms.check_new_column(link)
    details = {"label": item["label"], "maximum": item["scoreMaximum"], "resource_id": item.get("resourceId")}
    column = lms.add_column(course, link=link, tag=item.get("tag"), made_by_tool=True, **details)
    return _as_json(lms, course, column), 201, {"Content-Type": names.LINE_ITEM_TYPE}


def _authorize_course(lms, number, media_type, *scopes):
    lms.check_media_type(media_type)
    course = authorize_course(lms, number, *scopes)
    if any(request.args.get(name) != value for name, value in lms.build_service_query(course).items()):
        lms.reject_request(400, "The query of the URL was changed")
    lms.check_course(course)
    return course


def _get_column(lms, course, number):
    matches = (column for column in course.columns if column.number == number)
    return next(matches, None) or lms.reject_request(404, "The specified resource does not exist.")


def _as_json(lms, course, column):
    item = {
        "id": build_service_url(lms, "line_item", course, column=column.number),
        "label": column.label,
        "scoreMaximum": column.maximum,
        "resourceId": column.resource_id,
        "tag": column.tag,
        "resourceLinkId": column.link and column.link.id,
    }
    return {key: value for key, value in item.items() if value is not None}

"""Pagination with Link headers."""

import json
from math import ceil
from urllib.parse import urlencode

from flask import Response, request


def build_page_response(lms, items, media_type, wrap=lambda page: page):
    size, number = lms.get_page_size(request.args.get("limit", type=int)), request.args.get("page", 1, type=int)
    headers = {}
    if size:
        last_page = max(1, ceil(len(items) / size))
        items = items[(number - 1) * size : number * size]
        pages = {"current": number, "next": number + 1, "first": 1, "last": last_page}
        retained_query = {name: value for name, value in request.args.items() if name not in lms.lost_when_paging}
        headers["Link"] = ",".join(
            f"<{lms.paging_origin or lms.origin}{request.path}"
            f'?{urlencode(retained_query | {"page": page})}>; rel="{relation}"'
            for relation, page in pages.items()
            if page <= last_page and relation in lms.link_relations
        )
    return Response(json.dumps(wrap(items)), headers=headers, mimetype=media_type)

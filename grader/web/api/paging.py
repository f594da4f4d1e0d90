"""Cursor pagination. A cursor identifies the last item returned, so insertions and deletions shift no other item."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from pydantic import Field, create_model

from exercises.validation import Model
from grader.web.api.schemas import Json

Limit = Annotated[int, Field(ge=1, le=1000, description="The most items to give.")]


class Paging(Model):
    cursor: str = Field("", description="The `next` of the page before.")
    limit: Limit = 100


def create_page_model(item_model: type[Model]) -> type[Model]:
    """Return the response model for a page of `item_model`."""
    next_field = Field(description="The `cursor` of the next page, or null on the last.")
    items_type: Any = list[item_model]  # type: ignore[valid-type]
    return create_model(f"{item_model.__name__}Page", __base__=Model, items=items_type, next=(str | None, next_field))


def build_page[T](
    rows: Iterable[T], paging: Paging, get_sort_key: Callable[[T], int | str], serialize_row: Callable[[T], Any]
) -> Json:
    """Return the page of `rows` that `paging` selects. `get_sort_key` must be unique for each row."""
    rows_by_cursor = {f"{key:020}" if isinstance(key := get_sort_key(row), int) else key: row for row in rows}
    remaining_cursors = sorted(cursor for cursor in rows_by_cursor if cursor > paging.cursor)
    return {
        "items": [serialize_row(rows_by_cursor[cursor]) for cursor in remaining_cursors[: paging.limit]],
        "next": remaining_cursors[paging.limit - 1] if len(remaining_cursors) > paging.limit else None,
    }

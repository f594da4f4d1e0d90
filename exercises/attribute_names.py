"""Optional names for the coordinates of a problem's points. They change labels only, never cell ids or answers."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from exercises.errors import InputError, quote_value
from exercises.limits import MAX_ATTRIBUTE_NAME_LENGTH, MAX_DIMENSIONS
from exercises.notation import list_axis_names
from exercises.tables import Column
from exercises.text import Text, format_list, join_with_commas


def _validate_names(names: list[str]) -> list[str]:
    """Return `names`, or raise InputError if one is blank, unprintable, too long or a duplicate."""
    for index, name in enumerate(names):
        if not (name.strip() and name.isprintable() and len(name) <= MAX_ATTRIBUTE_NAME_LENGTH):
            limit, value = MAX_ATTRIBUTE_NAME_LENGTH, quote_value(name)
            raise InputError(Text("must have 1 to {limit} printable characters, got {value}", limit=limit, value=value))
        if name in names[:index]:
            raise InputError(Text("{name} is given twice", name=quote_value(name)))
    return names


AttributeNames = Annotated[
    list[str],
    Field(min_length=1, max_length=MAX_DIMENSIONS),
    BeforeValidator(lambda value: [name.strip() for name in value.split(",")] if isinstance(value, str) else value),
    AfterValidator(_validate_names),
]


def validate_attribute_count(names: Sequence[str] | None, points: Mapping[str, Sequence[float]] | None) -> None:
    """Raise InputError unless there is one name for each coordinate of `points`."""
    dimensions = len(next(iter(points.values()))) if points else 0
    if names and points and len(names) != dimensions:
        counts = {"count": len(names), "expected": dimensions}
        message = Text("has {count} names, but the points have {expected} coordinates", **counts)
        raise InputError(message, "attribute_names")


def describe_attributes(names: Sequence[str]) -> Text:
    """Return the rule that relates the names to the axes, which figures and worked solutions refer to."""
    pairs = format_list(f"{axis} = {name}" for axis, name in zip(list_axis_names(len(names)), names, strict=True))
    return Text("The coordinates are {pairs}.", pairs=pairs)


def label_columns(columns: Sequence[Column], names: Sequence[str] | None) -> Sequence[Column]:
    """Return `columns` with `names` on the column of positions and on the columns of coordinates."""
    if not names:
        return columns
    labels = dict(zip(list_axis_names(len(names)), names, strict=True))
    has_axes = labels.keys() <= {column.id for column in columns}
    return [
        column._replace(note=f"({join_with_commas(names)})")
        if column.id == "position" and column.given
        else column._replace(label=labels[column.id])
        if has_axes and column.id in labels
        else column
        for column in columns
    ]

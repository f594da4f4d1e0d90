import pytest
from pydantic import Field

from exercises.errors import InputError
from exercises.validation import Model, validate_model


class Request(Model):
    count: int = Field(1, ge=1, le=9)
    secret: str = ""
    answers: dict[str, str] = Field({})
    items: list[int] = Field([], max_length=2)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"count": 0}, "count: must be at least 1, got 0"),
        ({"count": "many"}, "count: must be an integer, got 'many'"),
        ({"count": None}, "count: must be an integer, got null"),
        ({"count": [1]}, "count: must be an integer, got a list"),
        ({"count": 16**5000}, "count: must be at most 9, got a number of more than 40 digits"),
        ({"items": [1, 2, 3]}, "items: length must be at most 2, got 3"),
        ({"secret": 1234}, "secret: must be a string, got a number"),
        ({"answers": "3.14"}, "answers: must be an object, got a string"),
    ],
    ids=range(8),
)
def test_an_error_names_the_value_but_only_the_type_of_what_may_be_secret(data, expected):
    with pytest.raises(InputError) as error:
        validate_model(Request, data)
    assert str(error.value) == expected

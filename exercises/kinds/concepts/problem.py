"""A quiz, with each of its questions in full."""

from typing import Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from exercises.errors import InputError, describe_value, quote_value
from exercises.fields import FiniteFloat, Integer
from exercises.kinds.concepts.figures import Picture
from exercises.kinds.concepts.stored_text import StoredLabel, format_english
from exercises.problem import Problem
from exercises.text import Label, Text, format_list
from exercises.validation import Model

MAX_QUESTIONS = 200
MAX_OPTIONS = 10

QuestionType: TypeAlias = Literal["single", "multiple", "matching", "ordering", "numeric"]
# The field of an option that holds its part of the answer.
_ANSWER_FIELDS = {"single": "right", "multiple": "right", "matching": "match", "ordering": "place"}


class Item(Model):
    """One of a question's options: something to tick, to match or to put in its place."""

    text: StoredLabel
    reason: StoredLabel
    right: bool | None = None
    match: StoredLabel | None = None
    place: Integer | None = None


class Question(Model):
    type: QuestionType
    text: StoredLabel
    picture: Picture | None = None
    options: list[Item] = Field([], max_length=MAX_OPTIONS)
    shuffle: bool = True
    answer: FiniteFloat | None = None
    reason: StoredLabel | None = None

    @property
    def matches(self) -> list[Label]:
        """The distinct matches of the options, in alphabetical order so that it reveals no answer."""
        distinct = {format_english(option.match): option.match for option in self.options if option.match}
        return [distinct[english_text] for english_text in sorted(distinct)]

    def as_public_json(self) -> dict[str, Any]:
        """Return the fields that a student may see, without the answer or the reasons."""
        fields = {
            "type": self.type,
            "text": str(self.text),
            "picture": self.picture and self.picture.model_dump(mode="json", exclude_none=True),
            "options": [str(option.text) for option in self.options],
            "matches": list(map(str, self.matches)),
        }
        return {name: value for name, value in fields.items() if value}

    @model_validator(mode="after")
    def _validate_question(self) -> Self:
        required = ("answer", "reason") if self.type == "numeric" else ("options",)
        for field in ("options", "answer", "reason"):
            if field in required and getattr(self, field) in (None, []):
                raise InputError(Text('is required for type = "{type}"', type=self.type), field)
            if field not in required and getattr(self, field) not in (None, []):
                raise self._build_unused_field_error(field)
        if self.options:
            self._validate_options()
            self._validate_answer()
        return self

    def _build_unused_field_error(self, field_path: str) -> InputError:
        return InputError(Text('is not allowed for type = "{type}"', type=self.type), field_path)

    def _validate_options(self) -> None:
        """Raise InputError for fewer than two options, a repeated text, or an answer field of another type."""
        if len(self.options) < 2:
            raise InputError(Text("length must be at least 2, got {count}", count=len(self.options)), "options")
        texts = [format_english(option.text) for option in self.options]
        for index, option in enumerate(self.options):
            if texts[index] in texts[:index]:
                raise InputError(Text("{name} is given twice", name=quote_value(texts[index])), "options")
            for field in ("right", "match", "place"):
                if field != _ANSWER_FIELDS[self.type] and getattr(option, field) is not None:
                    raise self._build_unused_field_error(f"options[{index + 1}].{field}")

    def _validate_answer(self) -> None:
        """Raise InputError unless the options' `right`, `match` or `place` values are a valid answer for `type`."""
        count, correct_count = len(self.options), sum(bool(option.right) for option in self.options)
        if self.type == "single" and correct_count != 1:
            message = Text("exactly one must have right = true, got {count}", count=correct_count)
        elif self.type == "multiple" and not 0 < correct_count < count:
            message = Text(
                "between 1 and {limit} must have right = true, got {count}", limit=count - 1, count=correct_count
            )
        elif self.type == "matching" and (missing := sum(not option.match for option in self.options)):
            message = Text("each must have a match, got {count} without one", count=missing)
        elif self.type == "matching" and len(self.matches) < 2:
            match = quote_value(self.matches[0])
            message = Text("must have at least 2 distinct matches, got only {match}", match=match)
        elif self.type == "ordering" and {option.place for option in self.options} != set(range(1, count + 1)):
            values = format_list(describe_value(option.place) for option in self.options)
            message = Text("places must be 1 to {count}, each once, got {values}", count=count, values=values)
        else:
            return
        raise InputError(message, "options")


class Concepts(Problem):
    kind: Literal["concepts"] = "concepts"
    questions: list[Question] = Field(min_length=1, max_length=MAX_QUESTIONS)

    def as_public_json(self) -> dict[str, Any]:
        """Return the quiz as JSON, without its answers or reasons."""
        return self.as_json() | {"questions": [question.as_public_json() for question in self.questions]}

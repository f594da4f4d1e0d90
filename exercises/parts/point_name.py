"""A cell that names one point."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from exercises.formats import Format, PointSet
from exercises.number_parser import ParseError


@dataclass(frozen=True)
class PointName(Format):
    """Parsed as a set of one point. The value is the point's index."""

    name = "choice"
    names: Sequence[str]

    def parse_text(self, text: str, row: str) -> tuple[int]:
        try:
            ((point,),) = PointSet(self.names).parse_text(text, row)
        except ParseError, ValueError:
            raise ParseError("not-a-choice") from None
        return (point,)

    def guess_value(self, correct_value: int, random: Random) -> int:
        return random.randrange(len(self.names))

    def to_answer(self, value: int) -> str:
        return self.names[value]

    def list_choices(self) -> list[str]:
        return list(self.names)

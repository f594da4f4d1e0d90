"""The description of one step of a walk: its cells, its correct methods and its known mistakes."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from exercises.tables import Cell, Table
from exercises.text import Text
from reference.arrays import Floats

# The opaque output of a step, which a walk only passes on as an input. Depending on the sheet,
# it is the correct value, or every value that a student may be propagating.
StepOutput: TypeAlias = Any
RoundingFunction: TypeAlias = Callable[[Floats], Floats]


class Method:
    """A deferred call of `function`. Each input is a constant or a StepOutput."""

    __slots__ = ("function", "inputs")

    def __init__(self, function: Callable[..., Any], *inputs: Any) -> None:
        self.function = function
        self.inputs = inputs

    def __call__(self, *leading_args: Any) -> Any:
        return self.function(*leading_args, *self.inputs)


def keep_values(values: Floats) -> Floats:
    """Return `values` without rounding them."""
    return values


class Roundings(NamedTuple):
    """The rounding functions that a student applies at up to three stages of one calculation."""

    first: RoundingFunction = keep_values
    second: RoundingFunction = keep_values
    third: RoundingFunction = keep_values


class Fallback(Method):
    """A method that uses its last input only if `is_needed(*inputs)`.

    Otherwise the marker need not try the roundings of that input.
    """

    __slots__ = ("is_needed",)

    def __init__(self, function: Callable[..., Any], *inputs: Any, is_needed: Callable[..., bool]) -> None:
        super().__init__(function, *inputs)
        self.is_needed = is_needed


class Monotone(Method):
    """A method whose results all move in one direction when the numbers of one input increase: a sum, mean or extreme.

    The marker bounds the effect of rounding with two calls for each input, instead of two for each number.
    """

    __slots__ = ()


class RoundedMethod(Method):
    """A method with hidden intermediate values that a student rounds, all by one strategy.

    Its function takes `Roundings` first. The marker passes stages that each add a leading axis, with a result for every
    rounding strategy, so the function must count its axes from the end.
    """

    __slots__ = ("rounding",)

    def __init__(self, function: Callable[..., Any], *inputs: Any) -> None:
        super().__init__(partial(function, Roundings()), *inputs)
        self.rounding = function


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known incorrect method. Its `advice` says what to do instead, and never contains an answer."""

    id: str
    title: Text
    advice: Text
    variant: str = ""  # distinguishes mistakes that share an id, such as each wrong metric
    any_numbering: bool = False  # it explains clusters that are correct except for their numbers
    repeats_values: bool = False  # it can reproduce the previous round's cells, which then count as copied
    may_change_nothing: bool = False  # generators allow problems on which it gives the correct answers

    def bind_method(self, function: Callable[..., Any], *inputs: Any) -> WrongMethod:
        """Return this mistake with the method `function(*inputs)` that reproduces it."""
        return WrongMethod(self, Method(function, *inputs))

    def bind_rounded_method(self, function: Callable[..., Any], *inputs: Any) -> WrongMethod:
        """Return this mistake with a RoundedMethod that reproduces it."""
        return WrongMethod(self, RoundedMethod(function, *inputs))


@dataclass(slots=True)
class WrongMethod:
    """A mistake, and the method that reproduces its values."""

    mistake: Mistake
    method: Method


class LazyMistakes:
    """An iterable of WrongMethod that is built on first use, which is only when a cell is incorrect."""

    __slots__ = ("_cached", "_factory")

    def __init__(self, factory: Callable[[], Sequence[WrongMethod]]) -> None:
        self._factory = factory
        self._cached: Sequence[WrongMethod] = ()

    def __iter__(self) -> Iterator[WrongMethod]:
        self._cached = self._cached or self._factory()
        return iter(self._cached)


TOO_FEW_DECIMALS = Mistake(
    "too-few-decimals",
    Text("Too few decimals"),
    Text("The value is rounded too far: give as many decimal places as the problem asks for."),
    may_change_nothing=True,  # every answer can be a round number
)


class StepType(Enum):
    """The type of result that a step's methods return."""

    NUMBERS = auto()  # a float or an array, whose elements are the cells in order
    CHOICES = auto()  # for each cell, a list of its correct values, the answer key's first
    CHOICE = auto()  # that list alone, for a step of one cell
    PARTITION = auto()  # as CHOICES, but the student may number the clusters in any way
    RANGE = auto()  # (low, high): any number from low up to, not including, high


@dataclass(eq=False, slots=True)
class Step:
    """One step of a walk: a group of cells whose values one method computes."""

    type: StepType
    name: str  # the key for its weight and for `ask`; empty for a hidden step
    table: Table | None
    cells: Sequence[Cell]
    method: Method
    is_required: bool
    number: int | None = None  # distinguishes steps that share a name: `ask` accepts `distances2`
    alternatives: Sequence[Method] = ()  # other standard methods for the same values
    mistakes: Iterable[WrongMethod] = ()
    working: Method | None = None  # called with a cell's index first; gives its arithmetic or reason
    share: float = 1.0  # each cell's part of the weight, against other cells of the same name
    is_optional: bool = False  # blank cells earn full credit; see Sheet.is_repeated
    is_guessable: bool = False  # its counts have so few likely values that follow-through treats them as choices
    # Numbers
    min_value: float = -math.inf  # a value outside these bounds is impossible, and is not followed through
    max_value: float = math.inf
    has_hidden_rounding: bool = False  # widens the tolerance by one unit in the last place
    consistent_rounding: bool = False  # a sum of squares: all such steps share the stages of their RoundedMethod
    # Choices and partitions
    is_usable: Method | None = None  # takes the student's value first: can it be followed through?
    unrounded: bool = False  # the student's rounding must not change this choice
    conditional_method: Method | None = None  # takes the student's value first, for dependent cells
    part_marks: Callable[[Any, Any], float] | None = None  # credit for an incorrect value, from the correct one

    @property
    def methods(self) -> tuple[Method, ...]:
        """The main method, followed by the alternatives."""
        return (self.method, *self.alternatives)

    def is_possible(self, number: float) -> bool:
        """Return whether `number` is within the step's bounds."""
        return self.min_value <= number <= self.max_value

    def list_options(self, computed: Any) -> Sequence[Sequence[Any]]:
        """Return the correct values of each cell of a choice step, from its method's result `computed`."""
        return [computed] if self.type is StepType.CHOICE else computed

    def pack_values(self, values: Sequence[Any]) -> Any:
        """Combine the `values` of a non-numeric step's cells into the step's value."""
        return values[0] if self.type in (StepType.CHOICE, StepType.RANGE) else tuple(values)

    def unpack_value(self, value: Any) -> Sequence[Any]:
        """Split the step's `value` into the values of its cells."""
        if self.type is StepType.NUMBERS:
            return value.ravel().tolist()  # type: ignore[no-any-return]
        return [value] if self.type in (StepType.CHOICE, StepType.RANGE) else value

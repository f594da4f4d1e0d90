"""Tag the rules of a statement with the steps that they apply to. An untagged rule is always shown."""

from exercises.text import Text


class StepRule(Text):
    """A statement rule that is tagged with the names of the steps that it applies to."""

    __slots__ = ("is_instruction", "step_names", "text")

    def __init__(self, text: Text, step_names: str, *, is_instruction: bool) -> None:
        super().__init__(text.template, **text.values)
        self.text = text
        self.step_names = frozenset(step_names.split())
        self.is_instruction = is_instruction

    def __str__(self) -> str:
        return str(self.text)


def define_steps(step_names: str, *texts: Text) -> list[StepRule]:
    """Tag rules that say how to compute the space-separated `step_names`.

    They are shown if an asked step is, or depends on, one of those, and are repeated when one of those is wrong.
    """
    return [StepRule(text, step_names, is_instruction=False) for text in texts]


def tag_instructions(step_names: str, *texts: Text) -> list[StepRule]:
    """Tag rules that say what to write in the cells of the space-separated `step_names`, if one of them is asked."""
    return [StepRule(text, step_names, is_instruction=True) for text in texts]

"""Statement rules that apply only when this marker or a person marks the sheet."""

from collections.abc import Iterable, Sequence

from exercises.text import Label, Text


class PermissiveRule(Text):
    """A rule that permits something, such as skipping steps or using another solution method.

    An LMS's own marking permits none of it, so an exported statement has `replacement` or nothing.
    """

    __slots__ = ("replacement", "rule")

    def __init__(self, rule: Text, replacement: Label = "") -> None:
        super().__init__(rule.template, **rule.values)
        self.rule = rule
        self.replacement = replacement

    def __str__(self) -> str:
        return str(self.rule)


def replace_permissive_rules(rules: Sequence[Label], strict_rules: Iterable[Label]) -> list[Label]:
    """Return `rules` with each PermissiveRule replaced, and `strict_rules` inserted after the last one.

    They go there because the next rule may refer to their decimal places.
    """
    end = max((index for index, rule in enumerate(rules, 1) if isinstance(rule, PermissiveRule)), default=len(rules))
    retained = (rule.replacement if isinstance(rule, PermissiveRule) else rule for rule in rules[:end])
    return [*filter(None, retained), *strict_rules, *rules[end:]]

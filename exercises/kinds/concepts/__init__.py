"""A quiz on the ideas behind the methods.

**Problem:** `questions`, each held in full with its answer and reasons, in the order shown. A problem
therefore holds its own key: give students the sheet, never the file.

**Cells:** `q<i>.answer` holds a letter, several letters (`A C`) or a number. Matching and ordering
have `q<i>.<j>` for the j-th row, which holds a letter or a place.

Every question weighs the same, and the rows of one share its mark. In multiple choice a wrong tick earns
nothing for the question, and right ticks with some missing earn half their share: two of three earn a third.
So ticking everything earns 0, and ticking at random about 4% on the built-in questions.

The built-in questions are model-made, and no teacher has reviewed them: read those of your topics before
they count for a grade. Their terms follow Tan, Steinbach and Kumar's *Introduction to Data Mining*. The
reference algorithms make each picture that asks for its method, and check that no other option gives it.
A quiz is spread evenly over its topics. One that is longer than they allow repeats questions with other data.
A site [reserves](problems.md#the-quizs-reserve) half of the fixed questions for homework and exams.

**Your own questions** go in the setting `questions`, in the same form as in a problem;
`examples/own-questions.toml` has one of each type. Each has a `type` and a `text`, and all but numeric
ones have 2 to 10 `options`, each with a `text` and a `reason`.

| `type` | its answer |
|---|---|
| `single` | `right = true` on one option |
| `multiple` | `right = true` on some options, but not all; give it about six, since few are easy to guess |
| `matching` | a `match` on each option; several may have the same one |
| `ordering` | a `place` on each option, from 1 |
| `numeric` | an `answer` and a `reason` on the question; it is marked to `decimals` places |

Your text is shown as you wrote it, and never translated. Options are shuffled, unless the question has
`shuffle = false`. A question may have a `picture` that holds one of these:

| field | holds |
|---|---|
| `scatter` | `points` as pairs of coordinates, and if wanted `clusters`: a number for each, 0 for noise |
| `dendrogram` | `names`, `merges` (the names in each new cluster) and `heights` |
| `curve` | `values` at 1, 2, 3, ..., and the axes' titles `x` and `y` |
| `silhouettes` | `clusters`: a list of silhouettes for each |
"""

from exercises.kind import Kind, QuestionBank, Statement, StepKind
from exercises.kinds.concepts import generator
from exercises.kinds.concepts.problem import Concepts
from exercises.kinds.concepts.walk import STEP, walk_quiz
from exercises.parts.messages import get_decimals_rule
from exercises.permissive_rules import PermissiveRule
from exercises.steps import TOO_FEW_DECIMALS
from exercises.text import Text


def build_quiz_statement(problem: Concepts) -> Statement:
    """Return the task, and the marking rules for the question types in `problem`."""
    types = {question.type for question in problem.questions}
    rules = [Text("Every question is worth the same.")]
    if "multiple" in types:
        rule = Text(
            "Where you tick all that apply, one wrong tick loses the question. "
            "Right ticks with some missing earn half their share."
        )
        rules.append(PermissiveRule(rule))
    if types & {"matching", "ordering"}:
        rules.append(Text("Where you match or order, each row that is right earns its share."))
    if "numeric" in types:
        rules.append(get_decimals_rule(problem.decimals))
    return Statement(Text("Answer each question."), rules)


KIND = Kind(
    name="concepts",
    title=Text("Concept quiz"),
    summary=Text("Choose, match, order and calculate: what each method does, where it fails, and how to read it."),
    position=200,
    problem=Concepts,
    settings=generator.ConceptsSettings,
    presets={
        "easy": {"n": 6, "types": ["single", "matching"], "drawn": "none"},
        "standard": {},
        "hard": {"n": 15, "drawn": "all"},
    },
    generate=generator.generate_quiz,
    statement=build_quiz_statement,
    walk=walk_quiz,
    steps={STEP: StepKind(Text("Answer and reasons"), 100)},
    mistakes=(TOO_FEW_DECIMALS,),
    question_bank=QuestionBank(generator.generate_from_partition, generator.list_question_ids),
)

"""File names for papers that are valid and unique on every operating system."""

import re
import unicodedata

from grader.handouts.papers.models import Paper

MAX_STEM_BYTES = 100


def build_file_stem(paper: Paper) -> str:
    """Return the sanitized student id of `paper`, joined to its variant code.

    The code distinguishes ids that differ only in case or punctuation. With the code and no dot, the stem is never a
    name that Windows reserves, such as `con` or `nul.x`.
    """
    characters = (c if c in "-_" or unicodedata.category(c)[0] in "LMN" else "_" for c in paper.student_id)
    student = re.sub("_+", "_", "".join(characters)).strip("-_").encode()[:MAX_STEM_BYTES].decode(errors="ignore")
    return f"{student}-{paper.code}" if student else paper.code

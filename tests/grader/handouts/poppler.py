"""Reading a PDF back with poppler, which shares no code with the renderer."""

import re
import subprocess
from html import unescape
from typing import NamedTuple


class Word(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str


def run_tool(tool: str, pdf: bytes, *arguments: str) -> str:
    return subprocess.run([tool, *arguments], input=pdf, capture_output=True, check=True).stdout.decode()


def read_pages(pdf: bytes) -> list[str]:
    """Return the text of each page in layout order, with single spaces."""
    text = run_tool("pdftotext", pdf, "-layout", "-", "-")
    return [re.sub(r"[ \xa0]+", " ", page) for page in text.split("\f")[:-1]]


def read_words(pdf: bytes) -> list[list[Word]]:
    pattern = r'<word xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*?)</word>'
    return [
        [Word(*map(float, box), unescape(text)) for *box, text in re.findall(pattern, page)]
        for page in run_tool("pdftotext", pdf, "-bbox", "-", "-").split("<page ")[1:]
    ]


def find_misplaced_words(pdf: bytes, width: float = 595.3, height: float = 841.9, margin: float = 41) -> list[object]:
    """Return the words that overlap a margin or each other. A word's box is taller than its letters."""
    problems: list[object] = []
    for number, page in enumerate(read_words(pdf), 1):
        cores = sorted((w.top + (w.bottom - w.top) * 0.3, w.bottom - (w.bottom - w.top) * 0.3, w) for w in page)
        for index, (top, bottom, word) in enumerate(cores):
            if word.left < margin or word.right > width - margin or top < 15 or bottom > height - 25:
                problems.append((number, word))
            for other_top, _, other in cores[index + 1 :]:
                if other_top >= bottom:
                    break
                same = other == word  # a label and its rim
                if not same and min(word.right, other.right) - max(word.left, other.left) > 1:
                    problems.append((number, word, other))
    return problems

"""Variant codes: six characters that are unambiguous in handwriting and unchanged by spreadsheets."""

import hashlib
import re
import unicodedata

# No vowels, so a code is no word or month; none of 0 O Q, 1 I L, 2 Z, 5 S, 6 G, 8 B, U V Y, which look alike.
LETTERS = "CDFHJKMNPRTWX"
SYMBOLS = LETTERS + "3479"  # a prime count, so the check symbol detects every single-symbol error


def derive_code(text: str) -> str:
    """Derive a code from the hash of `text`. It starts with a letter, so it never parses as a number."""
    number = int.from_bytes(hashlib.sha256(text.encode()).digest())
    digits = []
    for base in (len(LETTERS), *[len(SYMBOLS)] * 4):
        number, digit = divmod(number, base)
        digits.append(digit)
    # The check symbol detects any substitution of one symbol or transposition of two.
    check = sum(weight * digit for weight, digit in enumerate(digits, 1)) % len(SYMBOLS)
    return "".join(SYMBOLS[digit] for digit in (*digits, check))


def normalize_code(text: str) -> str:
    """Return an entered code in upper case, without spaces or hyphens."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", text)).upper()

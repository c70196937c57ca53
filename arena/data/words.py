"""Text as features: which words each message has."""

from __future__ import annotations

import collections
import unicodedata
from collections.abc import Sequence
from typing import Any

from arena.data.cells import UNSPACED

_ENGLISH_ACCENTS = 1e-3
"""Below this share of the letters, those outside a-z are slips of an encoding in English text, and
a word is a run of a-z and 0-9, as in published results. French and German have far more."""


def bag_of_words(messages: Sequence[str]) -> tuple[Any, list[str]]:
    """A sparse matrix of 0 and 1, and notes. Raises `ValueError` if there is no word at all."""
    from sklearn.feature_extraction.text import CountVectorizer

    messages = [each.lower() for each in messages]
    counts = collections.Counter("".join(messages))
    letters = {each: count for each, count in counts.items() if each.isalpha()}
    foreign = sum(count for each, count in letters.items() if not each.isascii())
    is_english = foreign <= _ENGLISH_ACCENTS * sum(letters.values())

    def spaced(character: str) -> str:
        # Marks are the vowels of many scripts, and `\w` would split words at them.
        in_words = unicodedata.category(character)[0] in "LNM" and character != "\ufe0f"
        if not in_words or (is_english and not character.isascii()):
            return " "
        return f" {character} " if UNSPACED.match(character) else character

    table = {ord(each): spaced(each) for each in counts}
    words = CountVectorizer(analyzer=lambda text: text.translate(table).split(), binary=True)
    note = f"The text is taken for English: its {foreign:,} letters outside a-z are in no word."
    return words.fit_transform(messages), [note] * (is_english and foreign > 0)

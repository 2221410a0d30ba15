"""The words that the pipeline says, and the other ways that people spell its labels."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

# REP-155's strings, in the order of the face network's outputs.
LABELS = ("neutral", "happy", "sad", "angry", "surprised", "disgusted", "scared")

# What a face does, in the order of the face network's outputs.
MOUTH_ACTIONS = ("smile", "frown", "upper_lip_raise", "mouth_open")
ACTIONS = (*MOUTH_ACTIONS, "brow_raise", "brow_lower", "eyes_wide", "squint", "eyes_closed")

UNKNOWN = "unknown"
NOBODY = "nobody"
NO_CAMERA = "no_camera"

APPEARED = "appeared"
CHANGED = "changed"
LEFT = "left"

# A model's label of this name could not be told from what the node itself means by it.
RESERVED = (UNKNOWN, NOBODY, NO_CAMERA, APPEARED, LEFT)

_SPELLINGS = {
    "neutral": "ne neu neut neutrality normal",
    "happy": "ha hap happiness joy joyful",
    "sad": "sa sadness",
    "angry": "an ang anger",
    "surprised": "su sur surprise suprise suprised",
    "disgusted": "di dis disgust",
    "scared": "fe af fea fear fearful afraid",
    "contempt": "co contemptuous",
}
USUAL = {word: label for label, words in _SPELLINGS.items() for word in [label, *words.split()]}


def fold(name: str) -> str:
    """The same for all ways of typing one name: case, spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def canonical(text: str) -> str:
    """Our word for a usual spelling of a label; any other label in lower case."""
    word = fold(text)
    # Folders are often numbered, as in `0_angry`.
    return USUAL.get(word.lstrip("0123456789 ._-"), word)


def in_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Each once: ours in the order of LABELS, then the others by name."""
    present = set(labels)
    return (*(label for label in LABELS if label in present), *sorted(present - {*LABELS}))

"""A CSV file of path, label and subject."""

from __future__ import annotations

import string
from pathlib import Path

from fer_ros.datasets.folders import subject_in_name
from fer_ros.datasets.item import PARTS, Item
from fer_ros.labels import USUAL, canonical, fold
from fer_ros.tables.reader import path_in, read_table

COLUMNS = {
    "path": ["path", "filepath", "imagepath", "file", "filename", "image", "picture", "photo"],
    "label": ["label", "expression", "emotion", "class"],
    "subject": ["subject", "subjectid", "person", "personid", "participant", "participantid"],
    "part": ["split", "part", "usage"],
}
NO_VALUE = ("", "na", "n/a", "#n/a", "null", "nan", "-")


def read_listing(path: Path) -> list[Item] | None:
    """Paths are relative to the file. None if it is no such table."""
    rows = read_table(path, COLUMNS, ["path", "label"])
    if rows is None:
        return None
    items: dict[Path, Item] = {}
    spelt = {canonical(cells["label"]) for _, cells in rows}
    # NA is also one of JAFFE's people, so only an empty cell is a missing subject.
    named = any(cells.get("subject") for _, cells in rows)
    for line, cells in rows:
        for column in "path", "label":
            if cells[column].lower() in NO_VALUE:
                raise ValueError(f"{path}, line {line}: the {column} is missing")
        if named and not cells["subject"]:
            raise ValueError(f"{path}, line {line}: the subject is missing")
        picture = path_in(path, cells["path"])
        subject = fold(cells["subject"]) if named else subject_in_name(picture)
        part = PARTS.get(cells.get("part", "").lower(), "")
        item = Item(str(picture), picture, canonical(cells["label"]), subject, part)
        bare = canonical(item.label.strip(string.punctuation + " "))
        if not item.label.replace("\u200d", "").isprintable():
            raise ValueError(
                f"{path}, line {line}: the label {item.label!r} has a control character"
            )
        if bare != item.label and (bare in USUAL or bare in spelt):
            raise ValueError(
                f"{path}, line {line}: is the label {cells['label']!r} meant as {bare!r}?"
            )
        # A picture listed twice would be in both the training and the test fold.
        first = items.setdefault(picture, item)
        if (first.label, first.subject) != (item.label, item.subject):
            raise ValueError(f"{path}, line {line}: {cells['path']} is listed before, differently")
    return [*items.values()]

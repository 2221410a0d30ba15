"""Data sets whose labels are in the names of their folders or files."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from fer_ros.datasets.item import PARTS, Item
from fer_ros.labels import USUAL, canonical, fold

JAFFE = re.compile(r"(?P<subject>[A-Z]{2})[._](?P<label>AN|DI|FE|HA|NE|SA|SU)\d[._]\d+", re.I)
KDEF = re.compile(
    r"[AB](?P<subject>[FM]\d\d)(?P<label>AF|AN|DI|HA|NE|SA|SU)(?P<view>FL|FR|HL|HR|S)$", re.I
)
CK = re.compile(r"(?P<subject>S\d{3})_(?P<sequence>\d{3})_\d{8}", re.I)
PERSON = re.compile(r"(p|s|person|subject|participant|user)?[ _-]?\d+")
CK_CODES = ("neutral", "angry", "contempt", "disgusted", "scared", "happy", "sad", "surprised")


def names_a_label(folder: str) -> bool:
    return canonical(folder) in USUAL


def subject_in_name(path: Path) -> str:
    match = JAFFE.match(path.stem) or KDEF.match(path.stem) or CK.match(path.stem)
    return match["subject"].upper() if match else ""


def by_official_names(photos: list[Path]) -> tuple[list[Item], dict[str, list[str]]]:
    """JAFFE and KDEF; and the pictures that are left out, by the reason."""
    items, left_out = [], defaultdict(list)
    for path in photos:
        match = JAFFE.match(path.stem) or KDEF.match(path.stem)
        if match is None:
            left_out["not named as the set's own pictures are"].append(str(path))
        elif match.groupdict().get("view", "").upper() in ("FL", "FR"):
            left_out["in full profile"].append(str(path))
        else:
            items.append(Item(str(path), path, canonical(match["label"]), subject_in_name(path)))
    return items, left_out


def by_ck_emotion_files(root: Path, photos: list[Path]) -> list[Item]:
    """CK+: each labelled sequence's last frame, and each sequence's first as neutral."""
    files = [path for path in sorted(root.rglob("S*_emotion.txt")) if CK.match(path.name)]
    if not files:
        return []
    sequences = defaultdict(list)
    for path in sorted(photos, key=lambda path: path.name):
        if match := CK.fullmatch(path.stem):
            sequences[match["subject"], match["sequence"]].append(path)
    labelled = [(frames[0], "neutral") for frames in sequences.values()]
    for path in files:
        text = path.read_text(errors="replace").strip()
        try:
            label = dict(enumerate(CK_CODES))[int(float(text))]
        except (ValueError, KeyError, OverflowError):
            raise ValueError(f"{path} holds {text!r}, not one of CK+'s codes 0 to 7") from None
        subject, sequence = path.name.split("_")[:2]
        missing = path.with_name(path.name.replace("_emotion.txt", ".png"))
        labelled.append(((sequences.get((subject, sequence)) or [missing])[-1], label))
    return [Item(str(path), path, label, subject_in_name(path)) for path, label in labelled]


def _own_labels(root: Path, levels: list[set[str]], varied: list[int]) -> int:
    """The level of folders that holds labels of the user's own: the one that is not people."""
    candidates = [depth for depth in varied if not all(map(PERSON.fullmatch, levels[depth]))]
    if len(varied) > 1 and len(candidates) != 1:
        raise ValueError(
            f"cannot tell which folders of {root} are labels and which are people: name the "
            "people person1, person2, or list path, label and subject in a CSV file"
        )
    return (candidates or varied or [0])[0]


def by_folders(root: Path, photos: list[Path]) -> tuple[list[Item], dict[str, list[str]]]:
    """LABEL/, LABEL/SUBJECT/ or SUBJECT/LABEL/, each perhaps below train/, valid/ and test/."""
    ways = {
        path: [name for name in path.relative_to(root).parts[:-1] if name.lower() not in PARTS]
        for path in photos
    }
    loose = [str(path) for path, way in ways.items() if not way]
    ways = {path: way for path, way in ways.items() if way}
    levels: list[set[str]] = [set() for _ in range(max(map(len, ways.values()), default=0))]
    for way in ways.values():
        for names, name in zip(levels, way, strict=False):
            names.add(canonical(name))
    varied = [depth for depth, names in enumerate(levels) if len(names) > 1]
    usual = [len(names & {*USUAL.values()}) for names in levels]
    if not levels:
        return [], {}
    depth = usual.index(max(usual)) if any(usual) else _own_labels(root, levels, varied)
    people = [other for other in varied if other != depth]
    items = []
    for path, way in ways.items():
        if len(way) <= depth:
            loose.append(str(path))
            continue
        folder = way[people[0]] if people and people[0] < len(way) else ""
        parts = [PARTS[n.lower()] for n in path.relative_to(root).parts if n.lower() in PARTS]
        subject = subject_in_name(path) or fold(folder)
        items.append(Item(str(path), path, canonical(way[depth]), subject, "".join(parts[:1])))
    return items, {"in no label's folder": loose} if loose else {}

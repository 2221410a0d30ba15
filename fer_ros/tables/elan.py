"""ELAN's annotation files, `.eaf`: reading any, and writing drafts for a person to correct."""

from __future__ import annotations

import hashlib
import mimetypes
import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers import expat

from fer_ros.labels import fold
from fer_ros.tables.reader import Row

MODEL_LABELLED = " (model-labelled)"  # ends the name of each tier that we write
ADDRESSEE_TIER = f"addressee{MODEL_LABELLED}"
START_PROPERTY = "fer_ros_start_ms"  # where in the recording the linked video begins
CHECKSUM_PROPERTY = "fer_ros_checksum"  # of the annotations as they were drafted

Annotations = Sequence[tuple[float, float, str]]


def read_eaf(path: Path, recording: Path | None = None) -> list[Row]:
    """A row of `tier`, `start`, `end` and `label` for each annotation that is not empty.

    Times are seconds of the recording. One that ELAN has not aligned is the text `unaligned`.
    `recording` is the one that they are wanted for: a draft's own video begins at its `--start`.
    """
    document = _parse(path)
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError(f"{path} is XML, but not an ELAN file")
    try:
        origin_ms = _origin_ms(document)
        if recording is None or recording.resolve() not in _videos(document, path):
            origin_ms += int(_property(document, START_PROPERTY) or 0)
        times = {
            slot.attrib["TIME_SLOT_ID"]: str((int(value) + origin_ms) / 1000)
            for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
        by_id = {a.attrib["ANNOTATION_ID"]: a for a in document.iterfind("TIER/ANNOTATION/*")}
        rows = []
        for tier in document.iterfind("TIER"):
            for annotation in tier.iterfind("ANNOTATION/*"):
                if label := annotation.findtext("ANNOTATION_VALUE", "").strip():
                    slots = _timed_ancestor(annotation, by_id).attrib
                    start, end = (times.get(slots[f"TIME_SLOT_REF{n}"], "unaligned") for n in "12")
                    cells = {"tier": tier.attrib["TIER_ID"], "start": start, "end": end}
                    rows.append(Row(int(annotation.attrib["line"]), cells | {"label": label}))
    except KeyError as error:
        raise ValueError(f"{path} is damaged: {error} is missing") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return rows


def _parse(path: Path) -> Element:
    """With each element's line as an attribute, which ElementTree's own parser does not keep."""
    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: builder.start(
        tag, attributes | {"line": str(parser.CurrentLineNumber)}
    )
    parser.EndElementHandler, parser.CharacterDataHandler = builder.end, builder.data
    try:
        parser.Parse(path.read_bytes(), True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(f"{path} is not an ELAN file: {error}") from None
    return builder.close()


def _origin_ms(document: Element) -> int:
    """The linked video's time at the annotations' time 0."""
    if document.find("HEADER[@TIME_UNITS]") != document.find("HEADER[@TIME_UNITS='milliseconds']"):
        raise ValueError("its times are counted in frames; save it again in ELAN")
    origins = [
        int(media.get("TIME_ORIGIN", 0))
        for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR")
        if not media.get("MIME_TYPE", "").startswith("audio")
    ]
    return origins[0] if origins else 0


def _property(document: Element, name: str) -> str:
    return document.findtext(f"HEADER/PROPERTY[@NAME='{name}']", "")


def _videos(document: Element, path: Path) -> set[Path]:
    """Wherever the document at `path` says that its media are."""
    links = document.iterfind("HEADER/MEDIA_DESCRIPTOR")
    urls = [link.get(key, "") for link in links for key in ("MEDIA_URL", "RELATIVE_MEDIA_URL")]
    return {(path.parent / url.removeprefix("file://")).resolve() for url in urls if url}


def _checksum(document: Element) -> str:
    parts = [slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")]
    parts += [tier.get("TIER_ID") for tier in document.iter("TIER")]
    parts += [value.text for value in document.iter("ANNOTATION_VALUE")]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def is_untouched_draft(path: Path) -> bool:
    """Whether `write_eaf` wrote this file, and nobody has changed its tiers or annotations."""
    try:
        document = _parse(path)
    except ValueError:
        return False
    return _property(document, CHECKSUM_PROPERTY) == _checksum(document)


def _timed_ancestor(annotation: Element, by_id: Mapping[str, Element]) -> Element:
    """An annotation of a dependent tier takes its times from the one that it refers to."""
    for _ in by_id:
        if "ANNOTATION_REF" not in annotation.attrib:
            return annotation
        annotation = by_id[annotation.attrib["ANNOTATION_REF"]]
    raise ValueError("its annotations refer to each other in a circle")


def of_tier(path: Path, rows: list[Row], tier: str | None, flag: str) -> list[Row]:
    """The rows of that tier, or of the only likely one. `flag` is how the user chooses.

    A person's tier comes before our drafts, and of our drafts the addressee's.
    """
    tiers = [*dict.fromkeys(fold(cells["tier"]) for _, cells in rows if cells.get("tier"))]
    if not tiers:
        return rows
    if tier is None:
        chosen = [name for name in tiers if not name.endswith(MODEL_LABELLED)]
        chosen = chosen or [name for name in tiers if name == ADDRESSEE_TIER] or tiers
        if len(chosen) > 1:
            raise ValueError(f"{path} has several tiers; choose with {flag}: {', '.join(tiers)}")
    else:
        chosen = [name for name in (fold(tier), fold(tier) + MODEL_LABELLED) if name in tiers]
        if not chosen:
            raise ValueError(f"{path} has no tier {tier!r}; it has {', '.join(tiers)}")
    return [row for row in rows if fold(row.cells["tier"]) == chosen[0]]


def media_link(eaf: Path, video: Path) -> dict[str, str]:
    """How a file at `eaf` names its video, so that ELAN finds it also when both are moved."""
    relative = Path(os.path.relpath(video.resolve(), eaf.resolve().parent)).as_posix()
    return {
        "MEDIA_URL": f"file://{video.resolve().as_posix()}",
        "RELATIVE_MEDIA_URL": relative if relative.startswith("../") else f"./{relative}",
        "MIME_TYPE": mimetypes.guess_type(video.name)[0] or "video/*",
    }


def write_eaf(
    path: Path,
    tiers: Mapping[str, Annotations],
    words: Sequence[str],
    media: Mapping[str, str] | None,
    start: float,
) -> None:
    """EAF 3.0, in which ELAN offers `words` as each annotation's choices.

    Annotations are start, end and word, in seconds of the recording. `media` is from `media_link`,
    and its video begins `start` seconds into the recording.
    """
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    document = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
    document.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    document.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media:
        SubElement(header, "MEDIA_DESCRIPTOR", {**media})
    start_ms = round(start * 1000)
    SubElement(header, "PROPERTY", NAME=START_PROPERTY).text = str(start_ms)
    order, slots, count = SubElement(document, "TIME_ORDER"), [], 0
    for name, stretches in tiers.items():
        tier = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="expression")
        tier.set("ANNOTATOR", f"fer_ros{MODEL_LABELLED}")
        for *times, word in stretches:
            first, last = (round(time * 1000) - start_ms for time in times)
            if last <= first:
                continue
            count += 1
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            annotation.attrib.update(ANNOTATION_ID=f"a{count}", CVE_REF=f"w{words.index(word)}")
            SubElement(annotation, "ANNOTATION_VALUE").text = word
            slots += [(first, "TIME_SLOT_REF1", annotation), (last, "TIME_SLOT_REF2", annotation)]
    # No slot is shared, so that moving one border in ELAN moves no other.
    for number, (time_ms, key, annotation) in enumerate(sorted(slots, key=lambda s: s[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time_ms))
        annotation.set(key, f"ts{number}")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    SubElement(header, "PROPERTY", NAME=CHECKSUM_PROPERTY).text = _checksum(document)
    _add_vocabulary(document, words)
    ElementTree.indent(document)
    ElementTree.ElementTree(document).write(path, "UTF-8", xml_declaration=True)


def _add_vocabulary(document: Element, words: Sequence[str]) -> None:
    kind = SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="expression")
    kind.attrib.update(TIME_ALIGNABLE="true", CONTROLLED_VOCABULARY_REF="expressions")
    SubElement(document, "LANGUAGE", LANG_ID="und", LANG_LABEL="undetermined (und)")
    vocabulary = SubElement(document, "CONTROLLED_VOCABULARY", CV_ID="expressions")
    for number, word in enumerate(words):
        entry = SubElement(vocabulary, "CV_ENTRY_ML", CVE_ID=f"w{number}")
        SubElement(entry, "CVE_VALUE", LANG_REF="und").text = word

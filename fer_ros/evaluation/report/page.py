"""Writes self-contained pages, and an evaluation's JSON and CSV beside its page."""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fer_ros.evaluation.report import numbers, plots
from fer_ros.recordings.output_files import staged
from fer_ros.tables.writer import write_rows

Data = dict[str, Any]
ONLY_DRAWN = ("thumbnail", "curves")  # these keys stay out of the JSON


def checked(page: Path) -> Path:
    """Raises ValueError if it is no name for a page."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the report is a page, so its name must end in .html, unlike {page}")
    return page


def write_page(path: Path, template: str, data: Mapping[str, Any]) -> None:
    """Fill in one of this folder's templates. All text is escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(numbers=numbers, plots=plots)
    path.write_text(environment.get_template(template).render(data), "utf-8", "backslashreplace")


def report_files(page: Path, of_recordings: bool) -> list[Path]:
    """All that `write_report` writes."""
    scores = [checked(page).with_suffix(".scores.csv")] if of_recordings else []
    return [checked(page), page.with_suffix(".json"), *scores]


def write_report(summary: Data, page: Path) -> list[Path]:
    """An evaluation, as `evaluation_data.py` gives it: all of its files, or none."""
    files = report_files(page, bool(summary["recordings"]))
    with contextlib.ExitStack() as stack:
        drafts = [stack.enter_context(staged(file)) for file in files]
        colours = plots.colours_of(_words(summary))
        write_page(drafts[0], "evaluation.html", summary | {"colours": colours})
        drafts[1].write_text(json.dumps(_for_json(summary), indent=1, allow_nan=False) + "\n")
        if summary["recordings"]:
            write_rows(drafts[2], _score_rows(summary))
    return files


def _words(summary: Data) -> set[str]:
    words: set[str] = set()
    for recording in summary["recordings"]:
        lanes = [lane for faces in recording["faces"].values() for lane in faces.values()]
        for target in recording["targets"].values():
            lanes += target["truth"], *target["said"].values()
            for curves in target["curves"].values():
                words.update(name[2:] for name in curves if name.startswith("p_"))
        words.update(word for lane in lanes for *_, word in lane)
    return words


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(each) for key, each in value.items() if key not in ONLY_DRAWN}
    if isinstance(value, list | tuple):
        return [*map(_for_json, value)]
    return None if isinstance(value, float) and math.isnan(value) else value


def _score_rows(summary: Data) -> list[Data]:
    rows = []
    for variant in summary["variants"]:
        for line in variant["participants"]:
            row = {"variant": variant["name"]}
            row |= {name: line[name] for name in ("participant", "condition")} | line["metrics"]
            for name, (low, high) in line["intervals"].items():
                row |= {f"{name}_low": low, f"{name}_high": high}
            rows.append(row)
    return rows

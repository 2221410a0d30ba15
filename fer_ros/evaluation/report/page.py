"""Writes a summary as one self-contained page, as JSON and, for recordings, as CSV."""

from __future__ import annotations

import contextlib
import json
import math
from pathlib import Path
from typing import Any

import jinja2

from fer_ros.evaluation.report.summary import Data
from fer_ros.evaluation.report.text import figure, metric_name
from fer_ros.recordings.files import staged
from fer_ros.tables.writer import Sheet

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = {
    "neutral": "#56b4e9",
    "happy": "#f0e442",
    "sad": "#0072b2",
    "angry": "#d55e00",
    "surprised": "#e69f00",
    "disgusted": "#009e73",
    "scared": "#cc79a7",
    "unknown": "#b5b5b5",
    "nobody": "#6b6b6b",
    "no_camera": "#111111",
}
SPARE_COLOURS = ("#7b3294", "#8c510a", "#a6d96a", "#f4a582", "#35978f")


def report_files(page: Path, of_recordings: bool) -> list[Path]:
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the report is a page, so its name must end in .html, unlike {page}")
    scores = [page.with_suffix(".scores.csv")] if of_recordings else []
    return [page, page.with_suffix(".json"), *scores]


def write_report(summary: Data, page: Path) -> list[Path]:
    files = report_files(page, bool(summary["recordings"]))
    with contextlib.ExitStack() as stack:
        drafts = [stack.enter_context(staged(file)) for file in files]
        drafts[0].write_text(_render(summary), "utf-8", "backslashreplace")
        drafts[1].write_text(json.dumps(_for_json(summary), indent=1, allow_nan=False) + "\n")
        if summary["recordings"]:
            _write_scores(summary, drafts[2])
    return files


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(each) for key, each in value.items() if key != "thumbnail"}
    if isinstance(value, list | tuple):
        return [*map(_for_json, value)]
    return None if isinstance(value, float) and math.isnan(value) else value


def _write_scores(summary: Data, path: Path) -> None:
    first = summary["variants"][0]
    bounded = [*dict.fromkeys(name for v in summary["variants"] for name in v["intervals"])]
    bounds = [f"{name}_{side}" for name in bounded for side in ("low", "high")]
    sheet = Sheet(path, ["variant", "participant", "condition", *first["metrics"], *bounds])
    with contextlib.closing(sheet):
        for variant in summary["variants"]:
            for line in variant["participants"]:
                who = variant["name"], line["participant"], line["condition"]
                limits = [x for name in bounded for x in line["intervals"].get(name, ("", ""))]
                sheet.add([*who, *line["metrics"].values(), *limits])


def _render(summary: Data) -> str:
    lanes = [
        lane
        for recording in summary["recordings"]
        for group in (
            *recording["faces"].values(),
            *({"": t["truth"], **t["said"]} for t in recording["targets"].values()),
        )
        for lane in group.values()
    ]
    words = {word for lane in lanes for *_, word in lane}
    colours = {word: colour for word, colour in COLOURS.items() if word in words}
    for index, word in enumerate(sorted(words - {*COLOURS})):
        colours[word] = SPARE_COLOURS[index % len(SPARE_COLOURS)]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.html")
    return template.render(summary, colours=colours, figure=figure, metric_name=metric_name)

"""An evaluation as plain data: what the JSON holds, and what the page and the terminal show."""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import cv2
import numpy as np

from fer_ros.evaluation.datasets.protocols import Score
from fer_ros.evaluation.metrics import Confusion, gain_interval
from fer_ros.evaluation.recordings.intervals import Interval
from fer_ros.evaluation.recordings.pooling import difference, tabulate
from fer_ros.evaluation.recordings.scoring import Evaluated
from fer_ros.evaluation.recordings.timeline import Tally
from fer_ros.evaluation.report.page import Data
from fer_ros.frames.encodings import BadFrameError
from fer_ros.methods import load_classifier
from fer_ros.recognizer import Recognizer
from fer_ros.recordings.episodes import Run
from fer_ros.recordings.replay import timed
from fer_ros.recordings.sources import open_recording
from fer_ros.recordings.studies.subject import Region
from fer_ros.settings import NodeSettings

MAX_MISTAKES = 60
THUMBNAIL_HEIGHT = 96


def _variant(name: str, settings: NodeSettings, confusion: Confusion, hashes: set[str]) -> Data:
    columns = {
        "precision": confusion.precision,
        "sensitivity": confusion.sensitivity,
        "specificity": confusion.specificity,
        "one_against_rest": confusion.one_against_rest,
    }
    return {
        "name": name,
        "model_hash": hashes.pop() if len(hashes) == 1 else None,
        "settings": asdict(settings),
        "confusion": {
            "labels": confusion.labels,
            "answers": confusion.answers,
            "counts": confusion.counts.astype(int).tolist(),
        },
        "classes": {
            label: {key: column[index].item() for key, column in columns.items()}
            for index, label in enumerate(confusion.labels)
        },
    }


def _thumbnail(picture: np.ndarray) -> str:
    zoom = THUMBNAIL_HEIGHT / len(picture)
    small = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return base64.b64encode(cv2.imencode(".jpg", small)[1].tobytes()).decode()


def of_dataset(
    scores: Mapping[str, Score], variants: Mapping[str, NodeSettings], thumbnails: bool
) -> Data:
    """Each variant's scores, and from the second on their differences from the first."""
    described, first = [], next(iter(scores.values()))
    for name, score in scores.items():
        confusion = score.confusion
        hashes = set() if score.trained else {load_classifier(variants[name]).digest}
        described.append(
            _variant(name, variants[name], confusion, hashes)
            | {
                "protocol": score.protocol,
                "metrics": {
                    "pictures": len(score.examples),
                    "accuracy": confusion.accuracy,
                    "mean_recall": confusion.mean_recall,
                    "kappa": confusion.kappa,
                },
                "intervals": {"accuracy": score.interval},
                "difference": None if score is first else _gain(score, first),
                "mistakes": _mistakes(score, thumbnails),
            }
        )
    return {"variants": described, "recordings": [], "failures": []}


def _gain(score: Score, baseline: Score) -> Data | None:
    """In accuracy, on the pictures that both were scored on."""
    base = {e.item: right for e, right in zip(baseline.examples, baseline.right, strict=True)}
    pairs = zip(score.examples, score.right, strict=True)
    gains = [(right - base[e.item], e.item.subject) for e, right in pairs if e.item in base]
    if not gains:
        return None
    values, subjects = zip(*gains, strict=True)
    interval = gain_interval(np.array(values), subjects)
    return {"metrics": {"accuracy": float(np.mean(values))}, "intervals": {"accuracy": interval}}


def _mistakes(score: Score, thumbnails: bool) -> list[Data]:
    """An even sample of them."""
    pairs = zip(score.examples, score.answers[0], strict=True)
    wrong = [(example, said) for example, said in pairs if said != example.item.label]
    rows = []
    for example, said in wrong[:: len(wrong) // MAX_MISTAKES + 1]:
        rows.append({"picture": example.item.name, "truth": example.item.label, "said": said})
        if thumbnails and example.view:
            rows[-1]["thumbnail"] = _thumbnail(example.view.fit.crop)
    return rows


def of_recordings(
    runs: Sequence[Evaluated],
    failures: Sequence[str],
    variants: Mapping[str, NodeSettings],
    thumbnails: bool,
) -> Data:
    """The same for recordings, with each one's timelines. `failures` are of those left out."""
    described, first = [], [(run.entry, run.results[0].tally) for run in runs]
    for index, (name, settings) in enumerate(variants.items()):
        tallies = [(run.entry, run.results[index].tally) for run in runs]
        lines, hashes = tabulate(tallies), {run.results[index].model_hash for run in runs}
        described.append(
            _variant(name, settings, Tally.total(tally for _, tally in tallies).confusion, hashes)
            | {
                "protocol": "frames in labelled time; the steady label, as the node would say it",
                "metrics": lines[-1].metrics,
                "intervals": lines[-1].intervals,
                "difference": difference(tallies, first)._asdict() if index else None,
                "participants": [line._asdict() for line in lines],
            }
        )
    return {
        "variants": described,
        "recordings": [_recording(run, variants, thumbnails) for run in runs],
        "failures": failures,
    }


def _lane(intervals: Sequence[Interval | Run]) -> list[tuple[float, float, str]]:
    return [(round(start, 3), round(end, 3), label) for start, end, label, *_ in intervals]


def _target(region: Region | None) -> str:
    return "addressee" if region is None else "region {:g}, {:g}, {:g} x {:g}".format(*region)


def _recording(run: Evaluated, variants: Mapping[str, NodeSettings], thumbnails: bool) -> Data:
    results = dict(zip(variants, run.results, strict=True))
    worst = [{"variant": name, **s._asdict()} for name, r in results.items() for s in r.worst()]
    if thumbnails:
        _illustrate(worst, run, variants)
    return {
        "recording": str(run.entry.recording),
        "labels": str(run.entry.labels),
        "participant": run.entry.participant,
        "condition": run.entry.condition,
        "tier": run.entry.tier,
        "offset": run.entry.offset,
        "model": run.entry.model,
        "model_hashes": {name: result.model_hash for name, result in results.items()},
        "accuracy": {name: result.tally.metrics()["accuracy"] for name, result in results.items()},
        "topic": run.topic,
        "seconds": run.duration,
        "remarks": run.remarks,
        "targets": {
            _target(region): {
                "truth": _lane(truth),
                "said": {name: _lane(result.said[region]) for name, result in results.items()},
                "curves": {name: result.curves[region] for name, result in results.items()},
            }
            for region, truth in run.results[0].truth.items()
        },
        "faces": {
            name: {str(face): _lane(lane) for face, lane in sorted(result.faces.items())}
            for name, result in results.items()
        },
        "worst": worst,
    }


def _illustrate(
    stretches: list[Data], run: Evaluated, variants: Mapping[str, NodeSettings]
) -> None:
    """Add to each stretch the faces of its middle frame."""
    waiting = sorted(stretches, key=lambda stretch: -stretch["start"] - stretch["end"])
    recognizer = Recognizer(next(iter(variants.values())))
    with contextlib.closing(open_recording(run.entry.recording, run.entry.topic)) as recording:
        for shot, elapsed_ns, *_ in timed(recording, recording.shots()):
            while waiting and waiting[-1]["start"] + waiting[-1]["end"] <= 2 * elapsed_ns / 1e9:
                stretch = waiting.pop()
                with contextlib.suppress(BadFrameError):
                    picture = shot.stamped.frame.bgr()
                    for face in recognizer.process_still(picture).faces[:1]:
                        x, y, width, height = map(int, face.box)
                        picture = picture[y : y + height + 1, x : x + width + 1]
                    stretch["thumbnail"] = _thumbnail(picture)
            if not waiting:
                return

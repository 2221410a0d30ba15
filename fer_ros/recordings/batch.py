"""Analyses many inputs into their outputs, so that one bad input costs only itself."""

from __future__ import annotations

import contextlib
import shutil
import sqlite3
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fer_ros.methods import load_classifier
from fer_ros.recordings import writers
from fer_ros.recordings.files import drafts_in, staged
from fer_ros.recordings.recording import Recording
from fer_ros.recordings.replay import Span, replay
from fer_ros.recordings.result_bag import ResultBag
from fer_ros.recordings.result_video import ResultVideo
from fer_ros.recordings.sources import open_recording
from fer_ros.recordings.video import CODECS
from fer_ros.recordings.workers import in_workers
from fer_ros.settings import NodeSettings

NAME = "{name}"
TEXT_KINDS = ("jsonl", "csv", "episodes")
KINDS = {".jsonl": "jsonl", ".csv": "csv", ".mcap": "bag", ".db3": "bag", "": "bag"}
KINDS |= dict.fromkeys(CODECS, "video")


class Output(NamedTuple):
    kind: str
    path: Path
    drafts: Path | None = None  # where it is written until it is whole; by default beside it

    @classmethod
    def by_suffix(cls, path: Path) -> Output:
        if path.suffix.lower() not in KINDS:
            suffixes = ", ".join(filter(None, KINDS))
            raise ValueError(
                f"cannot write {path}: use {suffixes}, or no suffix for a bag's folder"
            )
        return cls(KINDS[path.suffix.lower()], path)

    @property
    def is_shared(self) -> bool:
        """All inputs go into this one file."""
        return NAME not in str(self.path)

    def of(self, recording: Path) -> Output:
        name = recording.resolve().name if recording.is_dir() else recording.stem
        return self._replace(path=Path(str(self.path).replace(NAME, name)))

    @property
    def folder(self) -> Path:
        """The deepest one that all inputs' files share."""
        return next(folder for folder in self.path.parents if NAME not in str(folder))


@dataclass(frozen=True)
class Job:
    settings: NodeSettings
    topic: str | None
    span: Span
    clean: bool


@dataclass
class Outcome:
    path: Path
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    unread_photos: int = 0
    words: Counter[str] = field(default_factory=Counter)  # frames for each word


def _writer(output: Output, recording: Recording, job: Job) -> writers.Writer:
    if output.kind == "jsonl":
        return writers.JsonLines(output.path)
    if output.kind == "csv":
        return writers.FaceRows(output.path, load_classifier(job.settings).labels)
    if recording.still:
        raise ValueError(f"photos have no time, so they make no {output.kind}: use JSONL or CSV")
    if output.kind == "episodes":
        return writers.EpisodeRows(output.path)
    if output.kind == "video":
        return ResultVideo(output.path, job.clean, job.span.start)
    return ResultBag(output.path, job.settings)


def analyse(path: Path, outputs: Sequence[Output], job: Job) -> Outcome:
    outcome = Outcome(path)
    try:
        with contextlib.ExitStack() as staging, contextlib.ExitStack() as opened:
            recording = opened.enter_context(contextlib.closing(open_recording(path, job.topic)))
            sinks = []
            for kind, target, drafts in outputs:
                draft = staging.enter_context(staged(target, drafts))
                sinks.append(_writer(Output(kind, draft), recording, job))
                opened.callback(sinks[-1].close)
            for _, moment in replay(recording, [job.settings], job.span):
                outcome.words[moment.seen.expression] += moment.is_frame
                for sink in sinks:
                    sink.add(moment)
            outcome.warnings = recording.remarks()
            outcome.unread_photos = recording.refusals.total() if recording.still else 0
    except (ValueError, OSError, sqlite3.Error) as error:
        outcome.error = str(error)
    except MemoryError:
        outcome.error = "there is not enough memory for this input"
    # Whatever one input provokes must not cost the others.
    except Exception:
        outcome.error = f"a fault in fer_ros; please report it.\n{traceback.format_exc()}"
    return outcome


def analyse_all(
    paths: Sequence[Path], outputs: Sequence[Output], job: Job, jobs: int
) -> Iterator[Outcome]:
    if len(paths) == 1:
        yield analyse(paths[0], [output.of(paths[0]) for output in outputs], job)
        return
    with contextlib.ExitStack() as stack:
        drafts = {o: stack.enter_context(staged(o.path)) for o in outputs if o.is_shared}
        # An interrupt kills the workers, so all that they write lies in folders of this process.
        folders = {o: stack.enter_context(drafts_in(o.folder)) for o in outputs}

        def part(output: Output, number: int) -> Output:
            if output.is_shared:
                return Output(output.kind, folders[output] / f"part-{number}")
            return output.of(paths[number])._replace(drafts=folders[output])

        tasks = [(p, [part(o, n) for o in outputs], job) for n, p in enumerate(paths)]
        outcomes = in_workers(analyse, tasks, jobs)
        yield from outcomes
        good = [number for number, outcome in enumerate(outcomes) if not outcome.error]
        if not good:
            raise ValueError("no input could be analysed")
        for output, draft in drafts.items():
            with draft.open("wb") as whole:
                for number in good:
                    with part(output, number).path.open("rb") as piece:
                        if output.kind != "jsonl" and number != good[0]:
                            piece.readline()
                        shutil.copyfileobj(piece, whole)

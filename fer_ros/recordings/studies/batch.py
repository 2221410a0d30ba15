"""Analyses many inputs into their outputs, so that one bad input costs only itself."""

from __future__ import annotations

import contextlib
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fer_ros.methods import load_classifier
from fer_ros.recordings.kinds import VIDEO, kind_of
from fer_ros.recordings.output_files import drafts_in, staged
from fer_ros.recordings.replay import replay, shots_of
from fer_ros.recordings.results import writers
from fer_ros.recordings.results.extras import Extra
from fer_ros.recordings.results.result_bag import ResultBag
from fer_ros.recordings.results.result_video import ResultVideo
from fer_ros.recordings.sources import open_recording
from fer_ros.recordings.studies.events import Event, Window
from fer_ros.recordings.studies.manifest import Entry, with_model
from fer_ros.recordings.studies.measures import Measured, Measurer
from fer_ros.recordings.studies.workers import Failure, in_workers
from fer_ros.recordings.video import CODECS
from fer_ros.settings import NodeSettings
from fer_ros.tables.elan import media_link

PLACEHOLDER = re.compile(r"\{(name|participant|condition)\}")
TEXT_KINDS = ("jsonl", "csv", "episodes")  # several inputs can share one of these
KINDS = {".jsonl": "jsonl", ".csv": "csv", ".eaf": "draft", ".mcap": "bag", ".db3": "bag"}
KINDS |= {"": "bag", **dict.fromkeys(CODECS, "video")}


class Output(NamedTuple):
    """A file or a bag's folder to write. Its path may hold placeholders."""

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
        return not PLACEHOLDER.search(str(self.path))

    def of(self, entry: Entry) -> Output:
        """With the placeholders filled in. What fills one never leads into another folder."""
        path = entry.recording
        name = path.resolve().name if path.is_dir() else path.stem
        words = {"name": name, "participant": entry.participant, "condition": entry.condition}

        def filling(match: re.Match[str]) -> str:
            if not words[match[1]]:
                raise ValueError(f"{path} has no {match[1]} to put into {self.path}")
            return re.sub(r"/|^\.+$", "_", words[match[1]])

        return self._replace(path=Path(PLACEHOLDER.sub(filling, str(self.path))))

    @property
    def folder(self) -> Path:
        """The deepest one that all inputs' files share."""
        return next(folder for folder in self.path.parents if not PLACEHOLDER.search(str(folder)))


@dataclass(frozen=True)
class Job:
    """What is the same for all inputs."""

    settings: NodeSettings
    labels: Sequence[str]  # of all the inputs' models
    clean: bool = False
    extras: Sequence[Extra] = ()
    window: Window | None = None  # around events; None if no summary is wanted


@dataclass
class Outcome:
    """What became of one input."""

    entry: Entry
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    unread_photos: int = 0
    words: Counter[str] = field(default_factory=Counter)  # frames for each word
    measured: Measured | None = None


def _writer(
    output: Output, draft: Path, entry: Entry, job: Job, video: Path | None
) -> writers.Writer:
    """`video` is the one that this run makes of the recording, if any."""
    if output.kind == "jsonl":
        return writers.JsonLines(draft, job.extras, job.settings.field_of_view)
    if output.kind == "csv":
        return writers.FaceRows(draft, job.labels, job.extras)
    if output.kind == "episodes":
        return writers.EpisodeRows(draft)
    if output.kind == "video":
        return ResultVideo(draft, job.clean, entry.span.start)
    if output.kind == "bag":
        return ResultBag(draft, job.settings)
    if video:
        return writers.ElanDraft(
            draft, job.labels, media_link(output.path, video), entry.span.start
        )
    is_video = kind_of(entry.recording) == VIDEO
    media = media_link(output.path, entry.recording) if is_video else None
    return writers.ElanDraft(draft, job.labels, media, 0.0)


def analyse(
    entry: Entry,
    events: Sequence[Event],
    outputs: Sequence[Output],
    job: Job,
    progress: bool = False,
) -> Outcome:
    """One input into outputs of its own. If it raises, none of them appears."""
    outcome, settings = Outcome(entry), with_model(job.settings, entry)
    video = next((output.path for output in outputs if output.kind == "video"), None)
    with contextlib.ExitStack() as staging, contextlib.ExitStack() as opened:
        recording = open_recording(entry.recording, entry.topic)
        opened.callback(recording.close)
        timed = ["summary"] if job.window else []
        timed += [output.kind for output in outputs if output.kind not in ("jsonl", "csv")]
        if recording.still and timed:
            raise ValueError(f"photos have no time, so they make no {timed[0]}: use JSONL or CSV")
        sinks = []
        for output in outputs:
            draft = staging.enter_context(staged(output.path, output.drafts))
            writer = _writer(output, draft, entry, job, video)
            opened.callback(writer.close)
            sinks.append(writer.add)
        if job.window:
            measurer = Measurer(load_classifier(settings), entry.region)
            sinks.append(measurer.add)
        for _, moment in replay(recording, [settings], entry.span, shots_of(recording, progress)):
            if moment.is_frame:
                outcome.words[moment.seen.expression] += 1
            for sink in sinks:
                sink(moment)
        outcome.warnings = recording.remarks()
        outcome.unread_photos = recording.refusals.total() if recording.still else 0
        if job.window:
            outcome.measured = measurer.result(events, job.window, outcome.warnings)
    return outcome


def analyse_all(
    inputs: Sequence[tuple[Entry, Sequence[Event]]], outputs: Sequence[Output], job: Job, jobs: int
) -> list[Outcome]:
    """An outcome for each recording and its events. Shared outputs hold those that succeeded."""
    with contextlib.ExitStack() as stack:
        # An interrupt kills the workers, so all that they write lies in folders of this process.
        folders = {o: stack.enter_context(drafts_in(o.folder)) for o in outputs}
        joined = [output for output in outputs if output.is_shared and len(inputs) > 1]

        def part(output: Output, number: int) -> Output:
            if output in joined:
                return Output(output.kind, folders[output] / f"part-{number}")
            return output.of(inputs[number][0])._replace(drafts=folders[output])

        tasks = [(*pair, [part(o, n) for o in outputs], job) for n, pair in enumerate(inputs)]
        outcomes = [
            Outcome(entry, result.cause) if isinstance(result, Failure) else result
            for (entry, _), result in zip(inputs, in_workers(analyse, tasks, jobs), strict=True)
        ]
        if good := [number for number, outcome in enumerate(outcomes) if not outcome.error]:
            for output in joined:
                _join([part(output, number).path for number in good], output)
    return outcomes


def _join(parts: Sequence[Path], output: Output) -> None:
    with staged(output.path) as draft, draft.open("wb") as whole:
        for part in parts:
            with part.open("rb") as piece:
                if output.kind != "jsonl" and part != parts[0]:
                    piece.readline()
                shutil.copyfileobj(piece, whole)

"""A teaching session: when each expression is asked for, and the takes that the frames give."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from fer_ros.faces.finder import FaceFinder
from fer_ros.frames.cdr import Frame
from fer_ros.frames.encodings import BadFrameError
from fer_ros.settings import Settings
from fer_ros.teaching.takes import Take

READY_SHARE = 0.4  # of a prompt's time: for reading it and forming the expression
WAITING = "Look at the camera"
MAX_WAIT_SECONDS = 30.0


class Cue(NamedTuple):
    """A prompt: when it is given, and from when to when its frames are taken."""

    label: str
    asked: float  # seconds
    start: float
    end: float


def timetable(labels: Sequence[str], seconds: float, rounds: int) -> list[Cue]:
    """The labels in order, `rounds` times, with `seconds` for each."""
    return [
        Cue(label, seconds * number, seconds * (number + READY_SHARE), seconds * (number + 1))
        for number, label in enumerate([*labels] * rounds)
    ]


def run_session(
    frames: Iterable[tuple[float, Frame]],
    cues: Sequence[Cue],
    settings: Settings,
    prompt: Callable[[str, Frame], None],
    live: bool,
) -> list[Take]:
    """A take for each cue. `prompt` is told, with each frame, what the person should do now."""
    finder, takes = FaceFinder(settings), [Take(cue.label) for cue in cues]
    number, looked = 0, -math.inf
    for seconds, frame in _from_first_face(frames, finder, prompt) if live else frames:
        while number < len(cues) and seconds >= cues[number].end:
            number += 1
        if number == len(cues):
            break
        cue, take = cues[number], takes[number]
        if seconds >= cue.asked:
            verb = "hold" if seconds >= cue.start else "get ready for"
            prompt(f"{number + 1} of {len(cues)}: {verb} {cue.label}", frame)
        if seconds >= max(cue.start, looked + take.gap_seconds - 1e-3):
            looked = seconds
            try:
                image = frame.image()
            except BadFrameError as error:
                take.passed_over[str(error)] += 1
            else:
                take.offer(image, finder.search(image), settings)
    return takes


def _from_first_face(
    frames: Iterable[tuple[float, Frame]], finder: FaceFinder, prompt: Callable[[str, Frame], None]
) -> Iterator[tuple[float, Frame]]:
    origin = None
    for seconds, frame in frames:
        if origin is None and finder.search(frame.image()):
            origin = seconds
        if origin is not None:
            yield seconds - origin, frame
        elif seconds < MAX_WAIT_SECONDS:
            prompt(WAITING, frame)
        else:
            raise ValueError(f"the camera saw no face in {MAX_WAIT_SECONDS:.0f} s")

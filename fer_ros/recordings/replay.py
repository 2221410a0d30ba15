"""Feeds a recording to recognizers as the node feeds its camera to one."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from fer_ros.frames.clock import RECENT_GAPS, Pace, StreamClock
from fer_ros.frames.encodings import BadFrameError
from fer_ros.observation import Observation
from fer_ros.recognizer import Recognizer
from fer_ros.recordings.recording import Recording, Shot
from fer_ros.settings import NodeSettings

REPEATED = "a repeat of the frame before it, stamp and pixels"


class Moment(NamedTuple):
    """What a recognizer made of one frame, or of the stream's end."""

    shot: Shot
    shape: tuple[int, ...]
    seconds: float  # from the first image; it never goes back
    seen: Observation
    is_frame: bool  # otherwise the stream ended after `shot`: the camera died, or it was the last
    image: np.ndarray | None = None  # of a frame, as the recognizer got it


class Span(NamedTuple):
    """Seconds from the first image."""

    start: float = 0.0
    end: float = math.inf

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


WHOLE = Span()


class Timed(NamedTuple):
    """A shot on the recording's own clock."""

    shot: Shot
    time_ns: int = 0  # from the first image; it never goes back
    gap_ns: int = 0  # since the frame before
    patience_ns: float = math.inf  # the longest gap that the camera's pace would explain
    usual_gap_ns: int = 0
    rewound: bool = False


def timed(recording: Recording, shots: Iterator[Shot]) -> Iterator[Timed]:
    """Each fresh shot with its time. Jumps of the stamps become the recording's warnings."""
    clock, before_ns = StreamClock(), 0
    for shot in shots:
        patience_ns = clock.pace.patience_ns()
        tick = clock.tick(shot.stamped.stamp_ns, shot.recorded_ns, shot.stamped.frame.data)
        if tick is None:
            recording.refuse(REPEATED)
            continue
        while clock.jumps_ns:
            at_ns, leap_ns = clock.jumps_ns.popleft()
            recording.warn(f"the stamps jump by {leap_ns / 1e9:+.1f} s at {at_ns / 1e9:.1f} s")
        gap_ns, before_ns = tick.time_ns - before_ns, tick.time_ns
        yield Timed(shot, tick.time_ns, gap_ns, patience_ns, clock.pace.usual_gap_ns, tick.rewound)


def with_foresight(stream: Iterator[Timed], timeout_ns: float) -> Iterator[Timed]:
    """A recording can do better than the node: a long gap is also explained by the next ones."""
    ahead: deque[Timed] = deque()
    while True:
        frame = ahead.popleft() if ahead else next(stream, None)
        if frame is None:
            return
        if frame.gap_ns > max(timeout_ns, frame.patience_ns):
            ahead.extend(islice(stream, RECENT_GAPS - len(ahead)))
            pace = Pace()
            for later in ahead:
                pace.note(later.gap_ns)
            # The one gap of a recording of two frames is its pace.
            frame = frame._replace(
                patience_ns=max(frame.patience_ns, pace.patience_ns()) or math.inf
            )
        yield frame


def shots_of(recording: Recording, progress: bool = True) -> Iterator[Shot]:
    """With `progress`, a bar shows on a terminal."""
    # Even a hidden bar makes a lock, which a worker that is killed would leave behind.
    if not progress:
        yield from recording.shots()
        return
    name = recording.name[-40:]
    yield from tqdm(recording.shots(), name, recording.length, False, unit="frame", disable=None)


def replay(
    recording: Recording,
    variants: Sequence[NodeSettings],
    span: Span = WHOLE,
    shots: Iterator[Shot] | None = None,
) -> Iterator[tuple[int, Moment]]:
    """Moments, each with the index of its variant. A frame is decoded once for all of them."""
    recognizers = [Recognizer(settings) for settings in variants]
    shots = shots or shots_of(recording)
    latest: dict[int, Moment] = {}
    timeouts_ns = [settings.camera_timeout * 1e9 for settings in variants]

    def ending(index: int, after_ns: float) -> tuple[int, Moment]:
        moment = latest[index]
        shot = moment.shot._replace(recorded_ns=moment.shot.recorded_ns + int(after_ns))
        seen = recognizers[index].finish(moment.seen.stamp_ns)
        return index, Moment(shot, moment.shape, moment.seconds + after_ns / 1e9, seen, False)

    stream = (
        map(Timed, shots)
        if recording.still
        else with_foresight(timed(recording, shots), min(timeouts_ns))
    )
    seconds, usual_gap_ns = 0.0, 0
    for frame in stream:
        seconds, usual_gap_ns = frame.time_ns / 1e9, frame.usual_gap_ns
        if seconds > span.end:
            break
        if seconds < span.start and not recording.still:
            continue
        try:
            colour = any(recognizer.classifier.wants_colour for recognizer in recognizers)
            image = frame.shot.stamped.frame.image(colour)
        except BadFrameError as error:
            recording.refuse(error)
            continue
        for index, recognizer in enumerate(recognizers):
            if index in latest and not recording.still:
                patience_ns = max(timeouts_ns[index], frame.patience_ns)
                # Not the frame's own gap: frames that were refused are no sign of life.
                silent_ns = frame.time_ns - latest[index].seen.stamp_ns
                if silent_ns > patience_ns:
                    yield ending(index, patience_ns)
                elif frame.rewound:
                    recognizer.rewind()
            seen = (
                recognizer.process_still(image)
                if recording.still
                else recognizer.process(image, frame.time_ns)
            )
            latest[index] = Moment(frame.shot, image.shape[:2], seconds, seen, True, image)
            yield index, latest[index]
    if not latest:
        causes = "; ".join(recording.remarks()[:3])
        raise ValueError(causes or f"it has no frame in that span: it lasts {seconds:.1f} s")
    if not recording.still:
        for index in latest:
            yield ending(index, usual_gap_ns)

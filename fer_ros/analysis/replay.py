"""Feeds a recording to recognizers as the node feeds its camera to one."""

from __future__ import annotations

import math
import multiprocessing
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tqdm import tqdm

from fer_ros.media.encodings import BadFrameError
from fer_ros.media.recording import Recording, Shot
from fer_ros.media.stamps import Pace, StampMender
from fer_ros.observation import Observation
from fer_ros.recognizer import MAX_REWIND_SECONDS, Recognizer
from fer_ros.settings import NodeSettings

CLOCK_SET_NS = 60 * 10**9  # stamps that run this far ahead of the recorder's time were reset
REPEATED = "a repeat of the frame before it, stamp and pixels"


class Moment(NamedTuple):
    shot: Shot
    shape: tuple[int, ...]
    seconds: float  # from the first image; it never goes back
    seen: Observation
    is_frame: bool  # otherwise the stream ended after `shot`: the camera died, or it was the last


class Span(NamedTuple):
    start: float = 0.0
    end: float = math.inf


WHOLE = Span()


def timed(recording: Recording, shots: Iterator[Shot]) -> Iterator[tuple[Shot, int, int]]:
    """Each fresh shot, its mended time and its time from the first image."""
    mender, before, elapsed_ns = StampMender(), None, 0
    for shot in shots:
        time_ns = mender.mend(shot.stamped.stamp_ns, shot.recorded_ns, shot.stamped.frame.data)
        if time_ns is None:
            recording.refuse(REPEATED)
            continue
        if before is not None:
            step_ns, recorded_ns = time_ns - before[0], max(0, shot.recorded_ns - before[1])
            jumped = not -MAX_REWIND_SECONDS * 1e9 <= step_ns < recorded_ns + CLOCK_SET_NS
            elapsed_ns += recorded_ns if jumped else step_ns
        before = time_ns, shot.recorded_ns
        yield shot, time_ns, elapsed_ns


def with_progress(recording: Recording) -> Iterator[Shot]:
    """The bar shows on a terminal, and not in the workers of `--jobs`."""
    hidden = True if multiprocessing.parent_process() else None
    name = recording.name[-40:]
    yield from tqdm(recording.shots(), name, recording.length, False, unit="frame", disable=hidden)


def replay(
    recording: Recording,
    variants: Sequence[NodeSettings],
    span: Span = WHOLE,
    shots: Iterator[Shot] | None = None,
) -> Iterator[tuple[int, Moment]]:
    """Moments, each with the index of its variant. A frame is decoded once for all of them."""
    recognizers = [Recognizer(settings) for settings in variants]
    shots = shots or with_progress(recording)
    latest: dict[int, Moment] = {}
    pace, now_ns = Pace(), 0

    def ending(index: int, after_ns: float) -> tuple[int, Moment]:
        moment = latest[index]
        shot = moment.shot._replace(recorded_ns=moment.shot.recorded_ns + int(after_ns))
        seen = recognizers[index].finish(moment.seen.stamp_ns)
        return index, Moment(shot, moment.shape, moment.seconds + after_ns / 1e9, seen, False)

    stream = ((shot, 0, 0) for shot in shots) if recording.still else timed(recording, shots)
    for shot, time_ns, elapsed_ns in stream:
        gap_ns, now_ns = elapsed_ns - pace.latest_ns, max(now_ns, elapsed_ns)
        if now_ns / 1e9 > span.end:
            break
        if now_ns / 1e9 < span.start and not recording.still:
            continue
        try:
            image = shot.stamped.frame.image()
        except BadFrameError as error:
            recording.refuse(error)
            continue
        for index, recognizer in enumerate(recognizers):
            patience_ns = pace.patience_ns(variants[index].camera_timeout)
            if index in latest and gap_ns > patience_ns:
                yield ending(index, patience_ns)
            seen = (
                recognizer.process_still(image)
                if recording.still
                else recognizer.process(image, time_ns)
            )
            latest[index] = Moment(shot, image.shape[:2], now_ns / 1e9, seen, True)
            yield index, latest[index]
        pace.note(now_ns)
    if not latest:
        causes = "; ".join(cause for cause, _ in recording.refusals.most_common(3))
        raise ValueError(causes or f"it has no frame in that span: it lasts {now_ns / 1e9:.1f} s")
    for index in latest if not recording.still else ():
        yield ending(
            index, min(pace.usual_gap_ns, pace.patience_ns(variants[index].camera_timeout))
        )

"""Where `fer teach` gets its takes: a webcam, an image topic, a recording or photos."""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import math
import sys
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path

from fer_ros.cli.dataset import account
from fer_ros.cli.evaluate_recordings import renames_of
from fer_ros.datasets import open_dataset
from fer_ros.demo.sources import open_source
from fer_ros.display.drawing import captioned
from fer_ros.display.window import Window
from fer_ros.evaluation.recordings.intervals import place
from fer_ros.evaluation.recordings.labels_file import LabelOptions, read_labels
from fer_ros.faces.finder import FaceFinder
from fer_ros.frames.cdr import Frame
from fer_ros.labels import LABELS
from fer_ros.recordings.kinds import is_bag
from fer_ros.recordings.replay import timed
from fer_ros.recordings.sources import is_webcam
from fer_ros.settings import Settings
from fer_ros.teaching.session import Cue, run_session, timetable
from fer_ros.teaching.takes import Take

PROMPT_SECONDS, PASSIVE_SECONDS = 5.0, 20.0
ROUNDS = 2


class Prompter:
    """Prints each new prompt with a beep, and shows it over the picture where there is a screen."""

    def __init__(self) -> None:
        self._window, self._said = Window.open("fer teach"), ""

    def __call__(self, text: str, frame: Frame) -> None:
        if text != self._said:
            beep = "\a" if sys.stdout.isatty() else ""
            print(beep + text, flush=True)
            self._said = text
        if self._window and not self._window.show(captioned(frame.bgr()[:, ::-1], text)):
            raise KeyboardInterrupt


def take_all(args: argparse.Namespace, settings: Settings) -> list[Take]:
    labels = args.labels or LABELS
    path = Path(args.source or "").expanduser()
    live = args.source is None or is_webcam(args.source)
    if not live and path.is_dir() and not is_bag(path):
        return _from_photos(path, args.labels, settings)
    if live and args.times:
        raise ValueError("--times is for a recording: name one with --source")
    if live:
        usual = PROMPT_SECONDS if len(labels) > 1 else PASSIVE_SECONDS
        cues = timetable(labels, args.seconds or usual, args.takes or ROUNDS)
        print(f"This takes {cues[-1].end:.0f} s. Move your head a little as you hold each face.")
    else:
        cues = _cues_of_recording(args, labels)
    with contextlib.closing(_frames(args)) as frames:
        return run_session(frames, cues, settings, Prompter() if live else lambda *_: None, live)


def _frames(args: argparse.Namespace) -> Generator[tuple[float, Frame], None, None]:
    if args.source is None and args.topic:
        if importlib.util.find_spec("rclpy") is None:
            raise ValueError("--topic needs ROS: source its setup.bash, or give --source")
        from fer_ros.ros.topic_frames import topic_frames

        yield from topic_frames(args.topic)
        return
    with contextlib.closing(open_source(args.source or "0", args.topic)) as recording:
        for shot, elapsed_ns, *_ in timed(recording, recording.shots()):
            yield elapsed_ns / 1e9, shot.stamped.frame
        for remark in recording.remarks():
            print(f"fer: {args.source}: {remark}", file=sys.stderr)


def _cues_of_recording(args: argparse.Namespace, labels: Sequence[str]) -> list[Cue]:
    if len(labels) == 1 and not args.times:
        return [Cue(labels[0], 0, 0, args.seconds or math.inf)]
    with contextlib.closing(open_source(args.source, args.topic)) as recording:
        last = deque(timed(recording, recording.shots()), maxlen=1)
    if not last:
        raise ValueError(f"{args.source} has no frames")
    duration = last[0].time_ns / 1e9
    if args.times:
        known = [*dict.fromkeys([*LABELS, *labels])]
        options = LabelOptions(known, args.tier, renames_of(args), recording=Path(args.source))
        first_stamp = last[0].shot.time_of_day_ns / 1e9 - duration
        lanes = place(args.times, read_labels(args.times, options), first_stamp, duration, 0)
        if [*lanes] != [None]:
            raise ValueError(f"{args.times} has regions, but teaching is of the largest face")
        return [Cue(i.label, i.start, i.start, i.end) for i in lanes[None] if i.label in labels]
    seconds = args.seconds or PROMPT_SECONDS
    rounds = args.takes or max(1, round(duration / seconds / len(labels)))
    cues = timetable(labels, seconds, rounds)
    # A recording of another length did not follow the prompts, and would teach wrong labels.
    if duration < cues[-1].end - seconds / 2 or (
        duration > cues[-1].end + seconds and not args.takes
    ):
        raise ValueError(
            f"{args.source} lasts {duration:.1f} s, but a round of {', '.join(labels)} takes "
            f"{seconds * len(labels):g} s; give --labels and --seconds as it was recorded, "
            "or its intervals with --times"
        )
    print("Taking", ", ".join(f"{c.label} from {c.start:g} to {c.end:g} s" for c in cues))
    return cues


def _from_photos(folder: Path, labels: Sequence[str] | None, settings: Settings) -> list[Take]:
    """Each photo is a take."""
    items = [item for item in open_dataset(folder).items if not labels or item.label in labels]
    if len(people := {item.subject for item in items}) > 1:
        raise ValueError(f"{folder} is of {len(people)} people: teach one, or use `fer train`")
    finder, takes, unreadable = FaceFinder(settings), [], []
    for item in items:
        try:
            grey = item.read()
        except ValueError as error:
            unreadable.append(str(error))
            continue
        takes.append(Take(item.label))
        takes[-1].offer(grey, finder.search_still(grey), settings)
    account("Unreadable", unreadable, True)
    return takes

"""Measure how steady and how prompt the labels are, and where they stop being right."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import dropwhile, groupby
from pathlib import Path

import cv2
import numpy as np

from fer_ros import Recognizer
from fer_ros.datasets import open_dataset
from fer_ros.labels import LABELS, UNKNOWN
from fer_ros.observation import Face
from fer_ros.recordings.video import read_video

CLEAR = 0.8  # the probability, in a photo, of an expression that counts as clear
FADE_SECONDS = 0.2


def _changes(words: Sequence[str]) -> int:
    return max(0, len([*groupby(words)]) - 1)


def label_changes(clips: Sequence[Path]) -> tuple[int, int, int]:
    """Of each face's most probable label; of its steady one; and faces that began as `unknown`."""
    winner = steady = late = 0
    for clip in clips:
        recognizer, tracks = Recognizer(), defaultdict[int, list[Face]](list)
        for stamp_ns, frame in read_video(clip):
            for face in recognizer.process(frame, stamp_ns).faces:
                tracks[face.id].append(face)
        for faces in tracks.values():
            words = [face.expression for face in faces]
            winner += _changes([face.likeliest for face in faces])
            steady += _changes([*dropwhile(UNKNOWN.__eq__, words)])
            late += words[0] == UNKNOWN
    return winner, steady, late


def clear_pairs(dataset: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray, Face]]:
    """A person's clear neutral picture and, laid over it, a clear expression of theirs."""
    recognizer, items = Recognizer(), open_dataset(dataset).items
    resting = {}
    for item in sorted(items, key=lambda item: item.label != "neutral"):
        if item.label not in LABELS or (item.label == "neutral") == (item.subject in resting):
            continue
        grey = item.read()
        faces = recognizer.process_still(grey).faces
        if not faces or faces[0].probabilities[item.label] < CLEAR:
            continue
        if item.label == "neutral":
            resting[item.subject] = grey, faces[0]
            continue
        neutral, face = resting[item.subject]
        eyes_and_nose = faces[0].landmarks[27:48], face.landmarks[27:48]
        matrix = cv2.estimateAffinePartial2D(*eyes_and_nose, method=cv2.LMEDS)[0]
        laid = cv2.warpAffine(grey, matrix, neutral.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        if any(f.probabilities[item.label] >= CLEAR for f in recognizer.process_still(laid).faces):
            yield item.label, neutral, laid, face


def _film(
    neutral: np.ndarray,
    other: np.ndarray,
    share_at: Callable[[float], float],
    seconds: float,
    rate: int,
) -> Iterator[tuple[float, str]]:
    recognizer = Recognizer()
    for now in np.arange(0, seconds, 1 / rate).tolist():
        share = min(max(share_at(now), 0), 1)
        frame = cv2.addWeighted(neutral, 1 - share, other, share, 0)
        yield now, recognizer.process(frame, round(now * 1e9)).expression


def onset_delay(
    label: str, neutral: np.ndarray, other: np.ndarray, onset: float, rate: int
) -> float:
    """From the middle of the fade, where the expression begins to outweigh the resting face."""
    film = _film(neutral, other, lambda now: 0.5 + (now - onset) / FADE_SECONDS, onset + 1, rate)
    return next((now - onset for now, word in film if word == label), np.inf)


def speech(neutral: np.ndarray, surprised: np.ndarray, face: Face, seed: int) -> list[str]:
    """The words for a resting face whose jaw drops, as in its surprise, 2 to 6 times a second."""
    below_nose = np.clip(
        (np.arange(len(neutral)) - face.landmarks[30, 1]) / (0.08 * face.size), 0, 1
    )
    mouthing = (neutral + below_nose[:, None] * (surprised - neutral.astype(float))).astype(
        np.uint8
    )
    random = np.random.default_rng(seed)
    starts, heights = 1 + np.cumsum(random.uniform(1 / 6, 1 / 2, 40)), random.uniform(0.4, 1, 41)

    def opening(now: float) -> float:
        syllable = np.interp(now, starts, range(len(starts)))
        return heights[int(syllable)] * np.sin(np.pi * (syllable % 1))

    return [word for now, word in _film(neutral, mouthing, opening, 6, 30) if now > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=Path, nargs="*", default=[])
    parser.add_argument("--faces", type=Path, help="a data set with subjects and neutral pictures")
    args = parser.parse_args()
    if args.clips:
        winner, steady, late = label_changes(args.clips)
        print(f"Label changes: {winner} of the winner, {steady} steady; {late} began as unknown")
    if args.faces:
        pairs = [*clear_pairs(args.faces)]
        for rate in 10, 30, 60:
            onsets = np.linspace(1, 1.1, len(pairs)).tolist()
            delays = np.array(
                [onset_delay(*p[:3], at, rate) for p, at in zip(pairs, onsets, strict=True)]
            )
            print(
                f"Onset at {rate} Hz: median {np.median(delays):.2f} s, "
                f"longest {delays.max():.2f} s, "
                f"{(delays <= 0.3).sum()} of {len(delays)} within 0.3 s"
            )
        talks = [speech(*p[1:], seed) for seed, p in enumerate(pairs) if p[0] == "surprised"]
        misread = sum("surprised" in words for words in talks)
        print(f"Speech: {misread} of {len(talks)} talkers read as surprised at some time")


if __name__ == "__main__":
    main()

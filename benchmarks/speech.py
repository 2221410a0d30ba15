"""What the recognizer makes of real talkers with a neutral face, such as GRID's."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from fer_ros import Recognizer
from fer_ros.recordings.video import read_video
from fer_ros.tables.markdown import percent

SENTENCE = 1.0, 2.0  # seconds; in each of GRID's clips the sentence is under way throughout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    neutral, speaking, words = [], [], Counter[str]()
    for clip in parser.parse_args().clips:
        recognizer = Recognizer()
        for stamp_ns, frame in read_video(clip):
            for face in recognizer.process(frame, stamp_ns).faces[:1]:
                neutral.append(face.likeliest == "neutral")
                words[face.reason or face.expression] += 1
                if SENTENCE[0] <= stamp_ns / 1e9 <= SENTENCE[1]:
                    speaking.append(face.speaking)
    print(f"Frames whose likeliest label is neutral: {percent(float(np.mean(neutral)))}%")
    print(f"`speaking` in mid-sentence: {percent(float(np.mean(speaking)))}%")
    print(
        "Steady:",
        ", ".join(f"{word} {percent(n / words.total())}%" for word, n in words.most_common()),
    )


if __name__ == "__main__":
    main()

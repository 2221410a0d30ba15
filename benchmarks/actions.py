"""Score the facial actions: against their teacher, and between resting and posed faces."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from fer_ros import Recognizer
from fer_ros.datasets import open_dataset
from fer_ros.faces.shape import align
from fer_ros.labels import ACTIONS
from fer_ros.recordings.photos import photos_below, read_photo

# The expression whose prototype has each action; none has closed eyes.
SHOWN_BY = {
    "smile": "happy", "frown": "sad", "upper_lip_raise": "disgusted", "mouth_open": "surprised",
    "brow_raise": "surprised", "brow_lower": "angry", "eyes_wide": "surprised",
    "squint": "disgusted",
}  # fmt: skip


def correlations(folder: Path, task: Path) -> dict[str, float]:
    """With MediaPipe's blendshapes, over the faces that both find and whose mouth shows."""
    from pretraining.teachers import FaceMesh

    recognizer, teacher, pairs = Recognizer(), FaceMesh(task), []
    for path in photos_below(folder):
        bgr = read_photo(path, cv2.IMREAD_COLOR)
        for face in recognizer.process_still(bgr).faces[:1]:
            mesh = teacher.fit(bgr, align(face.landmarks.view(complex).ravel()))
            if mesh and face.reason != "covered":
                pairs.append(np.array([[*face.actions.values()], mesh.actions]))
    columns = np.transpose(pairs)
    return {action: np.corrcoef(both)[0, 1] for action, both in zip(ACTIONS, columns, strict=True)}


def separations(dataset: Path) -> dict[str, tuple[float, float, float]]:
    """The area under the ROC curve, and the median at rest and in the expression."""
    recognizer, seen = Recognizer(), defaultdict[str, list[Mapping[str, float]]](list)
    for item in open_dataset(dataset).items:
        seen[item.label] += [
            face.actions for face in recognizer.process_still(item.read()).faces[:1]
        ]
    figures = {}
    for action, label in SHOWN_BY.items():
        if seen[label]:
            rest, shown = ([each[action] for each in seen[name]] for name in ("neutral", label))
            area = roc_auc_score([0] * len(rest) + [1] * len(shown), rest + shown)
            figures[action] = area, float(np.median(rest)), float(np.median(shown))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, nargs="*", default=[], help="folders of faces")
    parser.add_argument("--mesh", type=Path, help="face_landmarker.task; this needs openvino")
    parser.add_argument("--posed", type=Path, help="a data set with neutral pictures, such as CK+")
    args = parser.parse_args()
    for folder in args.photos:
        figures = correlations(folder, args.mesh)
        print(
            f"{folder.name}:", ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
        )
    if args.posed:
        for action, (area, rest, shown) in separations(args.posed).items():
            print(f"{action}: area {area:.3f}; {rest:.3f} at rest, {shown:.3f} {SHOWN_BY[action]}")


if __name__ == "__main__":
    main()

"""Mean recall on data sets that the embedded models never saw, beside Intel's five-label model."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from fer_ros import Recognizer, Settings
from fer_ros.datasets import open_dataset
from fer_ros.faces.crop_box import warp
from fer_ros.faces.shape import align
from fer_ros.labels import LABELS
from fer_ros.observation import Face
from fer_ros.recordings.photos import read_photo
from fer_ros.tables.markdown import percent, table

INTEL_LABELS = ("neutral", "happy", "sad", "surprised", "angry")
INTEL_SIDE = 64
TURNED = 25.0  # degrees

Peer = Callable[[np.ndarray, Face], str]


def intel(xml: Path) -> Peer:
    """Its label for our aligned crop, in colour."""
    import openvino

    model = openvino.compile_model(xml, "CPU")

    def read(bgr: np.ndarray, face: Face) -> str:
        crop_box = align(face.landmarks.view(complex).ravel())
        crop = warp(bgr, crop_box, 4 * INTEL_SIDE, cv2.BORDER_REPLICATE)
        crop = cv2.resize(crop, (INTEL_SIDE, INTEL_SIDE), interpolation=cv2.INTER_AREA)
        return INTEL_LABELS[model(cv2.dnn.blobFromImage(crop))[0].argmax()]

    return read


def recalls(truth: np.ndarray, said: np.ndarray, labels: tuple[str, ...]) -> dict[str, float]:
    return {
        label: float(np.mean(said[truth == label] == label)) for label in labels if label in truth
    }


def score(path: Path, settings: Settings, peer: Peer | None = None) -> dict[str, float]:
    """Shares, by image: the likeliest label of the largest face; a missed face is an error."""
    recognizer, rows = Recognizer(settings), []
    for item in open_dataset(path).items:
        bgr = read_photo(Path(str(item.picture)), cv2.IMREAD_COLOR)
        if faces := recognizer.process_still(bgr).faces:
            face = faces[0]
            of_five = max(INTEL_LABELS, key=face.probabilities.__getitem__)
            view = "turned" if face.pose.turn > TURNED else "frontal"
            rows.append(
                (item.label, face.likeliest, of_five, peer(bgr, face) if peer else "", view)
            )
        else:
            rows.append((item.label, "", "", "", ""))
    truth, seven, five, peers, views = np.array(rows).T
    each, turned = recalls(truth, seven, LABELS), views == "turned"
    groups = {
        "mean recall": each,
        "turned": recalls(truth[turned], seven[turned], LABELS),
        "five labels": recalls(truth, five, INTEL_LABELS),
        "Intel's five": recalls(truth, peers, INTEL_LABELS) if peer else {},
        "Intel's neutral": recalls(truth, peers, LABELS[:1]) if peer else {},
    }
    return {name: float(np.mean([*g.values()])) for name, g in groups.items() if g} | each


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="data sets of photos")
    parser.add_argument("--intel", type=Path, help="its .xml file; this needs openvino")
    parser.add_argument("--method", default="cnn")
    parser.add_argument("--runtime", default="auto")
    args = parser.parse_args()
    settings, peer = (
        Settings(method=args.method, runtime=args.runtime),
        args.intel and intel(args.intel),
    )
    scores = {path.name: score(path, settings, peer) for path in args.sets}
    columns = [*dict.fromkeys(name for figures in scores.values() for name in figures)]
    rows = [
        [name, *(percent(figures[column]) if column in figures else "" for column in columns)]
        for name, figures in scores.items()
    ]
    print(table([["", *columns], *rows]))


if __name__ == "__main__":
    main()

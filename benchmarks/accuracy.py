"""Score the embedded networks by the protocols of docs/models.md."""

from __future__ import annotations

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from fer_ros import Recognizer, Settings
from fer_ros.faces.face_network import FaceNetwork
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.network import embedded
from fer_ros.labels import LABELS
from fer_ros.recordings.photos import photos_below, read_photo
from fer_ros.recordings.video import read_video
from pretraining.ferplus import WHOLE_PICTURE, read_split

CALIBRATION_BINS = 15
THRESHOLDS = 0.4, 0.5, 0.6, 0.7, 0.8, 0.9


def ferplus(folder: Path, part: str, settings: Settings) -> dict[str, float]:
    """Percentages, by image. Contempt counts as an error."""
    split, classifier = read_split(folder, part), Recognizer(settings).classifier
    images, truth = split.images[split.majority >= 0], split.majority[split.majority >= 0]
    trained_on = {image.tobytes() for image in read_split(folder, "train").images}
    new = np.array([image.tobytes() not in trained_on for image in images])
    network, finder = (
        FaceNetwork(embedded("face", settings.runtime), settings.runtime),
        FaceFinder(settings),
    )
    chances, after_alignment = (
        np.vstack([classifier.probabilities(image, [read(image)]) for image in images])
        for read in (lambda image: network.read(image, [WHOLE_PICTURE])[0], finder.read_whole)
    )
    as_crop, aligned = chances.argmax(1) == truth, after_alignment.argmax(1) == truth
    confidence = chances.max(1)
    gaps = np.bincount((confidence * CALIBRATION_BINS).astype(int), as_crop - confidence)
    recalls = [as_crop[truth == target].mean() for target in range(len(LABELS))]
    return {
        "pictures": len(images),
        "accuracy": 100 * as_crop.mean(),
        "mean recall": 100 * float(np.mean(recalls)),
        "without copies of training pictures": 100 * as_crop[new].mean(),
        "through the pipeline's alignment": 100 * aligned.mean(),
        "calibration error": np.abs(gaps).sum() / len(images),
        **{f"answered at {t}": 100 * (confidence >= t).mean() for t in THRESHOLDS},
        **{f"right at {t}": 100 * as_crop[confidence >= t].mean() for t in THRESHOLDS},
    }


def landmark_error(folder: Path) -> dict[str, float]:
    """Against `.pts` files, in percent of the distance between the outer corners of the eyes."""
    recognizer, errors, missed = Recognizer(), [], 0
    for path in photos_below(folder):
        truth = np.loadtxt(path.with_suffix(".pts"), skiprows=3, max_rows=68) - 0.5
        eyes = np.linalg.norm(truth[45] - truth[36])
        faces = recognizer.process_still(read_photo(path)).faces
        error = min(
            (np.linalg.norm(f.landmarks - truth, axis=1).mean() / eyes for f in faces), default=1
        )
        errors += [error] * int(error < 0.5)
        missed += int(error >= 0.5)
    return {"mean error": 100 * float(np.mean(errors)), "missed": missed}


def presence(clip: Path) -> tuple[int, Counter[int]]:
    """How many frames a clip has, and in how many each id is seen."""
    recognizer = Recognizer()
    frames = [recognizer.process(frame, stamp_ns).faces for stamp_ns, frame in read_video(clip)]
    return len(frames), Counter(face.id for faces in frames for face in faces)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ferplus", type=Path, help="the folder with FER+")
    parser.add_argument("--part", default="test", choices=["valid", "test"])
    parser.add_argument("--lfpw", type=Path, help="the folder with its test pictures")
    parser.add_argument("--clips", type=Path, nargs="*", default=[])
    parser.add_argument("--runtime", default="auto")
    args, results = parser.parse_args(), {}
    if args.ferplus:
        usual = Settings(runtime=args.runtime)
        for name, settings in (
            ("default", usual),
            ("its own prior", replace(usual, prior_balance=0)),
        ):
            results[f"FER+, {name}"] = ferplus(args.ferplus, args.part, settings)
    if args.lfpw:
        results["LFPW"] = landmark_error(args.lfpw)
    for name, figures in results.items():
        print(f"{name}:", ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))
    for clip in args.clips:
        frames, ids = presence(clip)
        print(f"{clip.name}: {frames} frames; frames of each id: {[*ids.values()]}")


if __name__ == "__main__":
    main()

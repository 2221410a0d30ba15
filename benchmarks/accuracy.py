"""Score the embedded networks by the protocols of docs/models.md."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from fer_ros import Recognizer, Settings
from fer_ros.faces.face_network import FaceNetwork
from fer_ros.faces.finder import Finder
from fer_ros.labels import LABELS
from fer_ros.media.photos import photos_below, read_photo
from fer_ros.media.video import read_video
from fer_ros.methods.cnn import embedded_network
from training.ferplus import WHOLE_PICTURE, read_split

FDDB_SIDE, FDDB_MIN_FACE = 320, 20


def ferplus(folder: Path, part: str, settings: Settings) -> dict[str, float]:
    """Percentages, by image. Contempt counts as an error."""
    split, classifier = read_split(folder, part), Recognizer(settings).classifier
    images, truth = split.images[split.majority >= 0], split.majority[split.majority >= 0]
    trained_on = {image.tobytes() for image in read_split(folder, "train").images}
    new = np.array([image.tobytes() not in trained_on for image in images])
    network, finder = FaceNetwork(embedded_network(), settings.runtime), Finder(settings)
    as_crop, aligned = (
        np.array([classifier.probabilities(i, [read(i)]).argmax() for i in images]) == truth
        for read in (lambda image: network.read(image, [WHOLE_PICTURE])[0], finder.read_whole)
    )
    recalls = [as_crop[truth == target].mean() for target in range(len(LABELS))]
    return {
        "pictures": len(images),
        "accuracy": 100 * as_crop.mean(),
        "mean recall": 100 * float(np.mean(recalls)),
        "without copies of training pictures": 100 * as_crop[new].mean(),
        "through the pipeline's alignment": 100 * aligned.mean(),
    }


def _fddb_faces(folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pictures, each with rows of x, y and size: from FDDB's own lists, or from VOC files."""
    if (folder / "Annotations").is_dir():
        for path in sorted(folder.glob("Annotations/*.xml")):
            boxes = [
                [float(str(e.text)) for e in box] for box in ElementTree.parse(path).iter("bndbox")
            ]
            faces = [((a + c) / 2, (b + d) / 2, ((c - a) * (d - b)) ** 0.5) for a, b, c, d in boxes]
            yield read_photo(folder / f"JPEGImages/{path.stem}.jpg"), np.reshape(faces, (-1, 3))
        return
    for path in sorted(folder.glob("FDDB-folds/*ellipseList.txt")):
        lines = iter(path.read_text().splitlines())
        for name in lines:
            ellipses = [[*map(float, next(lines).split())] for _ in range(int(next(lines)))]
            faces = [(x, y, 2 * (major * minor) ** 0.5) for major, minor, _, x, y, _ in ellipses]
            yield read_photo(folder / f"{name}.jpg"), np.reshape(faces, (-1, 3))


def fddb(folder: Path) -> dict[str, float]:
    recognizer = Recognizer(Settings(min_face_score=0.01, max_faces=256))
    scored, wanted, pictures = [], 0, 0
    for grey, faces in _fddb_faces(folder):
        zoom = min(1.0, FDDB_SIDE / max(grey.shape))
        small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        free = (faces * zoom).tolist()
        wanted, pictures = wanted + sum(size >= FDDB_MIN_FACE for *_, size in free), pictures + 1
        for face in sorted(recognizer.process_still(small).faces, key=lambda face: -face.score):
            x, y, width, height = face.box
            centre, size = complex(x + width / 2, y + height / 2), (width * height) ** 0.5
            hits = [
                f
                for f in free
                if abs(centre - complex(*f[:2])) < 0.4 * f[2] and 0.5 < size / f[2] < 2
            ]
            if hits:
                free.remove(hits[0])
            if not hits or hits[0][2] >= FDDB_MIN_FACE:
                scored.append((face.score, bool(hits)))
    scores, right = np.array(sorted(scored, reverse=True)).T
    recall, false = 100 * np.cumsum(right) / wanted, np.cumsum(1 - right) / pictures
    default = scores >= Settings().min_face_score
    return {
        "faces": wanted,
        "recall at 0.1 false faces an image": recall[false <= 0.1][-1],
        "recall at the default score": recall[default][-1],
        "false faces an image there": false[default][-1],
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
    parser.add_argument("--fddb", type=Path)
    parser.add_argument("--lfpw", type=Path, help="the folder with its test pictures")
    parser.add_argument("--clips", type=Path, nargs="*", default=[])
    args, results = parser.parse_args(), {}
    if args.ferplus:
        results["FER+, default settings"] = ferplus(args.ferplus, args.part, Settings())
        results["FER+, its own prior"] = ferplus(args.ferplus, args.part, Settings(prior_balance=0))
    if args.fddb:
        results["FDDB"] = fddb(args.fddb)
    if args.lfpw:
        results["LFPW"] = landmark_error(args.lfpw)
    for name, figures in results.items():
        print(f"{name}:", ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))
    for clip in args.clips:
        frames, ids = presence(clip)
        print(f"{clip.name}: {frames} frames; frames of each id: {[*ids.values()]}")


if __name__ == "__main__":
    main()

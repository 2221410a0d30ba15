"""Label the training pictures with the teachers, and derive the mean face from the result."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from fer_ros.faces.landmarks import MIRRORED
from training import corpus
from training.corpus import SURE, Picture
from training.ferplus import read_split
from training.teachers import Teachers

SCENE_SIDE = 640
PORTRAIT_SIDE = 112
FERPLUS_ZOOM = 2
MIN_MESH_FACE = 28  # pixels; the mesh of a smaller face is a guess


def read_pictures(folders: list[Path], side: int) -> Iterator[np.ndarray]:
    """Every picture below the folders, once: Roboflow exports repeat each under `.rf.` names."""
    paths = {
        (folder, path.name.split(".rf.")[0]): path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".jpg", ".jpeg", ".png")
    }
    for folder in set(folders) - {folder for folder, _ in paths}:
        raise ValueError(f"there is no JPEG or PNG picture below {folder}")
    for path in tqdm(paths.values(), mininterval=20):
        bgr = cv2.imread(str(path))
        if bgr is None:
            raise ValueError(f"{path} is not a readable picture")
        scale = min(1.0, side / max(bgr.shape))
        yield cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def label(teachers: Teachers, images: Iterable[np.ndarray], pad: int) -> list[Picture]:
    pictures = []
    for bgr in images:
        rows = teachers.detect(bgr, pad)
        landmarks = [
            teachers.landmarks(bgr, row) if row[14] >= SURE and row[3] >= MIN_MESH_FACE else None
            for row in rows
        ]
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        pictures.append(Picture(grey, rows[:, [0, 1, 2, 3, 14]], landmarks))
    return pictures


def label_ferplus(teachers: Teachers, images: np.ndarray) -> list[Picture]:
    zoomed = (
        cv2.cvtColor(cv2.resize(image, None, fx=FERPLUS_ZOOM, fy=FERPLUS_ZOOM), cv2.COLOR_GRAY2BGR)
        for image in tqdm(images, mininterval=20)
    )
    return [
        Picture(
            image,
            picture.boxes / [*[FERPLUS_ZOOM] * 4, 1],
            [None if points is None else points / FERPLUS_ZOOM for points in picture.landmarks],
        )
        for image, picture in zip(images, label(teachers, zoomed, 32), strict=True)
    ]


def mean_face(ferplus: list[Picture]) -> np.ndarray:
    """68 x 3, symmetric, in FER2013's framing: the picture spans -0.5 to 0.5."""
    shapes = [points for picture in ferplus for points in picture.landmarks if points is not None]
    mean = np.median(shapes, axis=0) / 48 - [0.5, 0.5, 0]
    return (mean + mean[MIRRORED] * [-1, 1, 1]) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="where the labels go")
    parser.add_argument("--yunet", type=Path, required=True, help="YuNet's 2023mar ONNX file")
    parser.add_argument("--mesh", type=Path, required=True, help="face_landmark.tflite")
    parser.add_argument("--scenes", type=Path, nargs="+", help="photos, with or without faces")
    parser.add_argument("--portraits", type=Path, nargs="+", help="tight crops of faces")
    parser.add_argument("--ferplus", type=Path, help="the folder with the FER+ files")
    args = parser.parse_args()
    teachers = Teachers(args.yunet, args.mesh)
    if args.scenes:
        scenes = label(teachers, read_pictures(args.scenes, SCENE_SIDE), 0)
        corpus.save(scenes, args.run, "scenes")
    if args.portraits:
        portraits = label(teachers, read_pictures(args.portraits, PORTRAIT_SIDE), 24)
        corpus.save(portraits, args.run, "portraits")
    if args.ferplus:
        ferplus = label_ferplus(teachers, read_split(args.ferplus, "train").images)
        corpus.save(ferplus, args.run, "ferplus")
        np.savetxt(args.run / "mean_face.txt", mean_face(ferplus), "%.4f")


if __name__ == "__main__":
    main()

"""Label the training pictures' boxes, landmarks and facial actions with the teachers."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from pretraining import corpus
from pretraining.corpus import SURE, Picture
from pretraining.ferplus import read_split
from pretraining.teachers import Teachers

SCENE_SIDE = 640
PORTRAIT_SIDE = 112
HEAD_SIDE = 144  # for pictures that show some background around the face
FERPLUS_ZOOM = 2
MIN_MESH_FACE = 28  # pixels; the mesh of a smaller face is a guess
CLIP_STEP, FRAME_STEP = 4, 5  # neighbouring clips and frames of one talker add little

Named = tuple[str, np.ndarray]


def read_pictures(folders: list[Path], side: int) -> Iterator[Named]:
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
        yield path.name, cv2.resize(bgr, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def read_frames(folder: Path) -> Iterator[Named]:
    """Some frames of some clips, each under its clip's name."""
    for path in tqdm(sorted(folder.glob("*.mpg"))[::CLIP_STEP], mininterval=20):
        video, number = cv2.VideoCapture(str(path)), 0
        while (bgr := video.read()[1]) is not None:
            if number % FRAME_STEP == 0:
                yield path.name, cv2.resize(bgr, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
            number += 1


def label(teachers: Teachers, images: Iterable[Named], pad: int, colour: bool) -> list[Picture]:
    pictures = []
    for name, bgr in images:
        rows = teachers.detect(bgr, pad)
        meshes = [
            teachers.mesh(bgr, row) if row[14] >= SURE and row[3] >= MIN_MESH_FACE else None
            for row in rows
        ]
        grey, boxes = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), rows[:, [0, 1, 2, 3, 14]]
        pictures.append(Picture(name, grey, boxes, meshes, bgr if colour else None))
    return pictures


def label_ferplus(teachers: Teachers, images: np.ndarray) -> list[Picture]:
    zoom = FERPLUS_ZOOM
    zoomed = (
        (str(number), cv2.cvtColor(cv2.resize(image, None, fx=zoom, fy=zoom), cv2.COLOR_GRAY2BGR))
        for number, image in enumerate(tqdm(images, mininterval=20))
    )
    return [
        Picture(
            picture.name,
            image,
            picture.boxes / [zoom, zoom, zoom, zoom, 1],
            [mesh and mesh._replace(landmarks=mesh.landmarks / zoom) for mesh in picture.meshes],
        )
        for image, picture in zip(images, label(teachers, zoomed, 32, False), strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="where the labels go")
    parser.add_argument("--yunet", type=Path, required=True, help="YuNet's 2023mar ONNX file")
    parser.add_argument("--mesh", type=Path, required=True, help="face_landmarker.task")
    parser.add_argument("--scenes", type=Path, nargs="+", help="photos, with or without faces")
    parser.add_argument("--portraits", type=Path, nargs="+", help="tight crops of faces")
    parser.add_argument("--muxspace", type=Path, help="the folder with images/ and data/")
    parser.add_argument("--talker", type=Path, help="the clips of GRID's first speaker")
    parser.add_argument("--ferplus", type=Path, help="the folder with the FER+ files")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    teachers, run = Teachers(args.yunet, args.mesh), args.run
    if args.ferplus:
        ferplus = label_ferplus(teachers, read_split(args.ferplus, "train").images)
        corpus.save(ferplus, run, "ferplus")
    if args.talker:
        corpus.save(label(teachers, read_frames(args.talker), 0, True), run, "talker")
    if args.portraits:
        pictures = read_pictures(args.portraits, PORTRAIT_SIDE)
        corpus.save(label(teachers, pictures, 24, True), run, "portraits")
    if args.muxspace:
        pictures = read_pictures([args.muxspace / "images"], HEAD_SIDE)
        corpus.save(label(teachers, pictures, 8, True), run, "muxspace")
    if args.scenes:
        pictures = read_pictures(args.scenes, SCENE_SIDE)
        corpus.save(label(teachers, pictures, 0, False), run, "scenes")


if __name__ == "__main__":
    main()

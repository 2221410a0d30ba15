"""The faces that the networks learn from, each with what is known of it."""

from __future__ import annotations

import csv
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from fer_ros.faces.box_index import same_face
from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.shape import align
from fer_ros.labels import LABELS, canonical
from pretraining.corpus import Picture
from pretraining.ferplus import WHOLE_PICTURE, Split

FER2013_VOTES = 3  # the challenge's own labels hold more fear and disgust than the votes
MIN_FACE = 18
TEACHER_SHARE = 0.75  # in a label; the rest is people's votes. More makes resting faces misread.
TEACHER_FEATURES = 64  # principal components
NO_EXPRESSION = np.zeros(len(LABELS), np.float32)
ONE_HOT = np.eye(len(LABELS), dtype=np.float32)


class Subject(NamedTuple):
    grey: np.ndarray
    crop_box: CropBox
    landmarks: np.ndarray | None = None  # 68 complex pixels
    actions: np.ndarray | None = None  # by ACTIONS
    expression: np.ndarray = NO_EXPRESSION  # by LABELS; sums to the weight that it deserves
    colour: np.ndarray | None = None  # the same picture in BGR
    taught: np.ndarray = NO_EXPRESSION  # the expression teacher's probabilities
    features: np.ndarray | None = None  # what that teacher sees in it
    name: str = ""  # its picture's; with a number after it, if it is not the first face there
    covered: float = 0.0  # 1 if the mouth is hidden, NaN if that is not known

    def is_voted_neutral(self) -> bool:
        """By people, and the teacher does not rule it out."""
        return self.expression[0] > 0.65 and self.taught[0] > 0.12


def subject(picture: Picture, index: int) -> Subject:
    mesh, name = picture.meshes[index], f"{picture.name}#{index}" if index else picture.name
    if mesh is None:
        x, y, width, height, _ = picture.boxes[index].tolist()
        box = CropBox(complex(x + width / 2, y + height / 2), (width * height) ** 0.5)
        return Subject(picture.grey, box, colour=picture.colour, name=name)
    points = mesh.points
    return Subject(
        picture.grey, align(points), points, mesh.actions, colour=picture.colour, name=name
    )


def all_faces(pictures: list[Picture]) -> list[Subject]:
    return [
        subject(picture, index)
        for picture in pictures
        for index in picture.sure_faces()
        if picture.boxes[index, 3] >= MIN_FACE
    ]


def soft_labels(split: Split) -> np.ndarray:
    votes = split.votes[:, : len(LABELS)] + FER2013_VOTES * ONE_HOT[split.fer2013]
    usable = split.votes[:, : len(LABELS)].sum(1, keepdims=True) / 10
    return (usable * votes / votes.sum(1, keepdims=True)).astype(np.float32)


def sharpened(labels: np.ndarray) -> np.ndarray:
    """Each row keeps its sum. Firm labels teach better than hedged ones."""
    squares = labels**2
    return squares * labels.sum(1, keepdims=True) / (squares.sum(1, keepdims=True) + 1e-9)


def mixed(voted: Any, taught: Any) -> Any:
    """People's labels, filled up with the teacher's. Arrays or tensors, with labels last."""
    own, weight = (1 - TEACHER_SHARE) * voted, taught.sum(-1, keepdims=True)
    return own + (weight - own.sum(-1, keepdims=True)) * taught / (weight + 1e-9)


def voted(pictures: list[Picture], split: Split) -> list[Subject]:
    """FER+'s faces, with their votes."""
    faces = (
        Subject(picture.grey, WHOLE_PICTURE) if index is None else subject(picture, index)
        for picture in pictures
        for index in [picture.largest_face()]
    )
    return [
        face._replace(expression=row, name=picture.name)
        for face, picture, row in zip(faces, pictures, soft_labels(split), strict=True)
    ]


def listed(pictures: list[Picture], folder: Path) -> list[Subject]:
    """muxspace's faces, with the labels of its legend."""
    with (folder / "data" / "legend.csv").open(newline="") as file:
        labels = {row["image"]: canonical(row["emotion"]) for row in csv.DictReader(file)}
    return [
        subject(picture, index)._replace(expression=ONE_HOT[LABELS.index(labels[picture.name])])
        for picture in pictures
        if labels.get(picture.name) in LABELS and (index := picture.largest_face()) is not None
    ]


def covered_mouths() -> dict[str, set[str]]:
    """The names of the faces that are `covered`, `held_out` or `unsure`."""
    groups = yaml.safe_load(Path(__file__).with_name("covered_mouths.yaml").read_text())
    return {group: set(names.split()) for group, names in groups.items()}


def masked(scenes: list[Picture], annotations: Path) -> list[Subject]:
    """The scenes' faces that a COCO file calls `with_mask`, however unsure the box's teacher is."""
    coco = json.loads(annotations.read_text())
    [wanted] = [each["id"] for each in coco["categories"] if each["name"] == "with_mask"]
    by_name = {scene.name: scene for scene in scenes}
    images = {image["id"]: image for image in coco["images"] if image["file_name"] in by_name}
    faces = []
    for mask in coco["annotations"]:
        if mask["category_id"] == wanted and (image := images.get(mask["image_id"])):
            scene = by_name[image["file_name"]]
            x, y, width, height = np.array(mask["bbox"]) * scene.grey.shape[1] / image["width"]
            place = CropBox(complex(x + width / 2, y + height / 2), height)
            near = (subject(scene, index) for index in range(len(scene.boxes)))
            faces += [
                f for f in near if f.crop_box.size >= MIN_FACE and same_face(f.crop_box, place)
            ]
    return faces

"""A data set's pictures as faces that the methods can learn from and be scored on."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from fer_ros.datasets import Item
from fer_ros.faces.crop_box import CropBox, to_grey
from fer_ros.faces.face_network import FaceFit
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.landmarks import MIRRORED
from fer_ros.methods import wants_colour
from fer_ros.settings import Settings

REACH = 0.9  # of the picture, this many crop sizes around the face's centre are kept
MAX_FACE = 400  # pixels; twice what any method reads


class View(NamedTuple):
    """A face, and the part of its picture that a classifier may read."""

    image: np.ndarray
    fit: FaceFit

    def mirrored(self) -> View:
        """The network's outputs other than the landmarks stay those of the original."""
        fit, width = self.fit, self.image.shape[1]
        centre, axis = fit.crop_box
        mirrored = fit._replace(
            crop=cv2.flip(fit.crop, 1),
            landmarks=width - fit.landmarks[MIRRORED].conj(),
            crop_box=CropBox(width - centre.conjugate(), axis.conjugate()),
        )
        return View(cv2.flip(self.image, 1), mirrored)


@dataclass(frozen=True, eq=False)
class Example:
    """A data set's picture, once its face has been looked for."""

    item: Item
    view: View | None  # None where no face was found
    checksum: int  # of the picture's pixels


@dataclass
class Gathered:
    examples: list[Example] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # each with its cause

    @property
    def faceless(self) -> list[str]:
        return [example.item.name for example in self.examples if example.view is None]


def gather(items: Sequence[Item], settings: Settings) -> Gathered:
    """Find the largest face of each picture, as `process_still` would.

    The views are grey, unless the settings' model wants colour.
    """
    finder, gathered, colour = FaceFinder(settings), Gathered(), wants_colour(settings)
    for item in tqdm(items, "Finding faces", unit="picture", leave=False, disable=None):
        try:
            image = item.read(colour)
        except ValueError as error:
            gathered.unreadable.append(str(error))
            continue
        faces = [finder.read_whole(image)] if item.is_crop else finder.search_still(image)
        view = view_of(image, faces[0], colour) if faces else None
        gathered.examples.append(Example(item, view, checksum_of(image)))
    return gathered


def checksum_of(image: np.ndarray) -> int:
    """Of its grey levels, to know a picture again."""
    return zlib.crc32(to_grey(image).tobytes())


def fingerprints(examples: Sequence[Example]) -> np.ndarray:
    """By which a model file knows the pictures that it was trained on."""
    return np.array([example.checksum for example in examples], np.uint32)


def view_of(image: np.ndarray, fit: FaceFit, colour: bool = False) -> View:
    """The face's surroundings alone: thousands of whole photos would not fit in memory."""
    centre, axis = fit.crop_box
    reach = REACH * abs(axis)
    left, top = (
        min(max(0, int(at - reach)), extent - 1)
        for at, extent in zip((centre.real, centre.imag), image.shape[1::-1], strict=True)
    )
    part = image[top : top + int(2 * reach) + 2, left : left + int(2 * reach) + 2]
    if not colour:
        part = to_grey(part)
    zoom, corner = min(1.0, MAX_FACE / abs(axis)), complex(left, top)
    moved = fit._replace(
        landmarks=(fit.landmarks - corner) * zoom,
        crop_box=CropBox((centre - corner) * zoom, axis * zoom),
    )
    return View(cv2.resize(part, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), moved)

"""Synthesises an expression on a resting face, by moving and shading it muscle by muscle.

Pictures from the web show anger as a shout and fear as a scream. People in front of a robot keep
their mouths shut, so those faces are made here, from the action units (AU) of Ekman and Friesen's
prototypes. Lengths are in crop sizes, with y down.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from fer_ros.faces.crop_box import CropBox
from fer_ros.teaching.face_warp import FaceWarp

INNER_BROW, MIDDLE_BROW, OUTER_BROW = (21, 22), (19, 24), (18, 25)
UPPER_LID, LOWER_LID = ((37, 44), (38, 43)), ((41, 46), (40, 47))
NOSTRIL, LIP_CORNER, UPPER_LIP = (31, 35), (48, 54), (50, 52)
LIP_GAP, LOWER_LIP, ROOT = ((61, 63), (67, 65)), (58, 56), (27, 27)


def _forehead_lines(face: FaceWarp, amount: float, reach: float) -> None:
    above = complex(face.at(ROOT).real, face.at(MIDDLE_BROW).imag)
    for height in 0.09, 0.13:
        start = above - 1j * height
        face.crease(start, start + face.step(reach, 0.015), 0.13 * amount, 0.008)


def raise_inner_brow(face: FaceWarp, amount: float) -> None:  # AU 1
    face.push(face.at(INNER_BROW) + 0.005j, face.step(-0.004, -0.036) * amount, 0.065, 0.055)
    _forehead_lines(face, amount, 0.11)


def raise_outer_brow(face: FaceWarp, amount: float) -> None:  # AU 2
    face.push(face.at(MIDDLE_BROW, OUTER_BROW) + 0.012j, -0.03j * amount, 0.09, 0.06)
    _forehead_lines(face, amount, 0.25)


def knit_brow(face: FaceWarp, amount: float) -> None:  # AU 4, its pull to the middle
    brow = face.at(INNER_BROW)
    face.push(brow, face.step(-0.022, 0) * amount, 0.05, 0.05)
    furrow = complex(face.at(ROOT).real, brow.imag) + face.step(0.025, 0)
    face.crease(furrow + 0.035j, furrow + face.step(0.006, -0.05), 0.28 * amount, 0.009)


def lower_brow(face: FaceWarp, amount: float) -> None:  # AU 4, its pull down
    brow, lid = face.at(INNER_BROW), face.at(*UPPER_LID)
    face.push(brow + face.step(0.025, -0.01), 0.042j * amount, 0.085, 0.045)
    face.shade(lid + face.step(-0.04, -0.015), 0.22 * amount, 0.06, 0.03)


def widen_eye(face: FaceWarp, amount: float) -> None:  # AU 5
    eye = face.at(*UPPER_LID, *LOWER_LID)
    face.squeeze(eye + 0.006j, -0.42 * amount, 0.055, 0.034)
    for side in -0.04, 0.04:
        face.shade(eye + side - 0.004j, -0.3 * amount, 0.013, 0.014)


def tighten_lids(face: FaceWarp, amount: float) -> None:  # AU 7
    eye = face.at(*UPPER_LID, *LOWER_LID)
    face.squeeze(eye - 0.004j, 0.65 * amount, 0.07, 0.028)
    face.crease(eye + face.step(-0.05, 0.035), eye + face.step(0.04, 0.055), 0.14 * amount, 0.009)


def droop_lid(face: FaceWarp, amount: float) -> None:  # AU 41
    face.push(face.at(*UPPER_LID) + face.step(0.025, -0.008), 0.011j * amount, 0.05, 0.018)


def wrinkle_nose(face: FaceWarp, amount: float) -> None:  # AU 9
    nostril, root = face.at(NOSTRIL), face.at(ROOT)
    face.push(nostril + face.step(0.03, 0), -0.03j * amount, 0.06, 0.08)
    face.crease(root + 0.015j, root + face.step(0.04, 0.02), 0.3 * amount, 0.01)
    face.crease(root + face.step(0.03, 0.06), root + face.step(0.08, 0.11), 0.22 * amount, 0.01)
    raise_upper_lip(face, 0.7 * amount)


def raise_upper_lip(face: FaceWarp, amount: float) -> None:  # AU 10
    face.push(face.at(UPPER_LIP) + face.step(0.02, 0), -0.022j * amount, 0.055, 0.05)
    top = face.at(NOSTRIL) + face.step(0.035, -0.06)
    bend = top + face.step(0.055, 0.06)
    face.crease(top, bend, 0.38 * amount, 0.013)
    face.crease(bend, bend + face.step(0.02, 0.08), 0.22 * amount, 0.013)


def raise_lip_corner(face: FaceWarp, amount: float) -> None:  # AU 12
    corner = face.at(LIP_CORNER)
    face.push(corner, face.step(0.032, -0.028) * amount, 0.07, 0.07)
    face.shade(corner + face.step(0.04, -0.03), 0.2 * amount, 0.014, 0.02)
    top = face.at(NOSTRIL) + face.step(0.04, -0.03)
    face.crease(top, corner + face.step(0.08, -0.03), 0.25 * amount, 0.013)


def lower_lip_corner(face: FaceWarp, amount: float) -> None:  # AU 15
    corner = face.at(LIP_CORNER)
    face.push(corner, face.step(0.004, 0.032) * amount, 0.05, 0.05)
    face.crease(corner + 0.02j, corner + face.step(0.03, 0.08), 0.2 * amount, 0.012)


def raise_chin(face: FaceWarp, amount: float) -> None:  # AU 17
    lip = face.at(LOWER_LIP)
    face.push(lip, -0.012j * amount, 0.06, 0.08)
    face.shade(lip + 0.025j, 0.14 * amount, 0.06, 0.016)


def stretch_lips(face: FaceWarp, amount: float) -> None:  # AU 20
    corner = face.at(LIP_CORNER)
    face.push(corner, face.step(0.036, 0.016) * amount, 0.07, 0.06)
    face.squeeze(face.at(*LIP_GAP), 0.15 * amount, 0.1, 0.04)
    fold = corner + face.step(0.06, 0)
    face.crease(fold - 0.04j, fold + 0.07j, 0.15 * amount, 0.012)


def press_lips(face: FaceWarp, amount: float) -> None:  # AU 23 and 24
    gap = face.at(*LIP_GAP)
    face.squeeze(gap, 0.65 * amount, 0.11, 0.04)
    face.shade(gap, 0.15 * amount, 0.07, 0.008)
    face.shade(gap + 0.035j, -0.12 * amount, 0.06, 0.018)
    face.shade(gap + 0.085j, 0.14 * amount, 0.07, 0.018)


def purse_lips(face: FaceWarp, amount: float) -> None:  # AU 18 and 23
    corner = face.at(LIP_CORNER)
    face.push(corner, face.step(-0.028, 0) * amount, 0.06, 0.06)
    face.shade(corner + face.step(-0.01, 0.015), 0.16 * amount, 0.018, 0.025)


def part_lips(face: FaceWarp, amount: float) -> None:  # AU 25 and 26
    gap = face.at(*LIP_GAP)
    face.squeeze(gap - 0.005j, -0.3 * amount, 0.1, 0.04)
    face.push(gap + 0.09j, 0.018j * amount, 0.2, 0.1)
    face.paint(gap + face.step(0.015, 0.012 * amount), 0.3, 0.06, 0.02 * amount)


def bare_teeth(face: FaceWarp, amount: float) -> None:  # AU 16 and 25
    gap = face.at(*LIP_GAP) + 0.014j * amount
    face.squeeze(gap - 0.015j, -0.3 * amount, 0.14, 0.04)
    face.push(gap + 0.08j, 0.018j * amount, 0.2, 0.09)
    face.paint(gap + face.step(0.045, 0.004), 0.35, 0.07, 0.025 * amount)
    face.paint(gap + face.step(0.025, 0), face.random.uniform(0.7, 1.25), 0.055, 0.016 * amount)


Action = Callable[[FaceWarp, float], None]

# For each expression: its actions, each with its chance and its usual strength.
RECIPES: dict[str, list[tuple[Action, float, float]]] = {
    "neutral": [
        (part_lips, 0.2, 0.8), (droop_lid, 0.2, 0.7), (raise_outer_brow, 0.2, 0.3),
        (knit_brow, 0.15, 0.5), (raise_upper_lip, 0.15, 0.4), (press_lips, 0.1, 0.35),
        (tighten_lids, 0.15, 0.5),
    ],
    "happy": [(raise_lip_corner, 1.0, 1.1), (tighten_lids, 0.6, 0.5), (bare_teeth, 0.2, 0.6)],
    "sad": [
        (raise_inner_brow, 0.8, 0.75), (knit_brow, 0.7, 0.8), (droop_lid, 0.6, 1.0),
        (lower_lip_corner, 0.95, 0.85), (raise_chin, 0.8, 1.1), (purse_lips, 0.25, 0.6),
    ],
    "angry": [
        (lower_brow, 0.9, 0.7), (knit_brow, 0.9, 0.9), (tighten_lids, 0.6, 0.6),
        (widen_eye, 0.2, 0.5), (press_lips, 0.9, 1.0), (purse_lips, 0.6, 1.0),
        (raise_chin, 0.8, 1.1), (lower_lip_corner, 0.3, 0.4),
    ],
    "surprised": [
        (raise_inner_brow, 1.0, 0.9), (raise_outer_brow, 1.0, 1.4), (widen_eye, 1.0, 1.0),
        (part_lips, 0.9, 1.4),
    ],
    "disgusted": [
        (wrinkle_nose, 0.85, 1.1), (raise_upper_lip, 0.7, 0.8), (lower_brow, 0.8, 0.8),
        (knit_brow, 0.6, 0.8), (tighten_lids, 0.85, 1.0), (raise_chin, 0.6, 1.0),
        (lower_lip_corner, 0.3, 0.5), (bare_teeth, 0.25, 0.7),
    ],
    "scared": [
        (raise_inner_brow, 0.9, 0.8), (raise_outer_brow, 0.45, 0.5), (knit_brow, 0.85, 1.0),
        (widen_eye, 0.7, 0.8), (stretch_lips, 0.9, 1.1), (bare_teeth, 0.75, 1.0),
        (part_lips, 0.25, 0.7),
    ],
}  # fmt: skip


def synthesise(
    grey: np.ndarray,
    crop_box: CropBox,
    landmarks: np.ndarray,
    label: str,
    strength: float,
    random: Random,
) -> tuple[np.ndarray, np.ndarray]:
    """The face showing `label`, at `face_warp.CANVAS`, and its landmarks. A usual strength is 1."""
    face = FaceWarp(grey, crop_box, landmarks, random)
    act(face, RECIPES[label], strength)
    return finish(face)


def act(face: FaceWarp, recipe: Sequence[tuple[Action, float, float]], strength: float) -> None:
    """Apply some of a recipe's actions, to both halves of the face and not quite evenly."""
    random = face.random
    for action, chance, usual in recipe:
        if random.random() < chance:
            amount = strength * usual * random.uniform(0.7, 1.3)
            for side in -1, 1:
                face.outward = side
                action(face, amount * random.uniform(0.85, 1.15))


def finish(face: FaceWarp) -> tuple[np.ndarray, np.ndarray]:
    """Every face is warped a little, so that the marks of warping say nothing about the label."""
    random = face.random
    for point in random.sample(face.points[17:].tolist(), 4):
        face.push(point, complex(random.gauss(0, 0.008), random.gauss(0, 0.008)), 0.12, 0.12)
        face.shade(point, random.gauss(0, 0.12), random.uniform(0.02, 0.08), 0.04)
    return face.render()

"""Expressions and mouth shapes of ICT-FaceKit's 3D head, as deformations seen from the front."""

from __future__ import annotations

import json
from pathlib import Path
from random import Random

import cv2
import numpy as np

from fer_ros.faces.shape import align
from fer_ros.teaching.face_warp import SIDE
from pretraining.deformation import INNER_LIPS, Deformation, fill, polygon, rasterise

SKIN, GUMS, TEETH = range(3)
PARTS = {"M_Face": SKIN, "M_GumsTongue": GUMS, "M_Teeth": TEETH}
_ALONG = np.array([(a, b) for a in (0.17, 0.5, 0.83) for b in (0.17, 0.5, 0.83)])
# Each quadrilateral is drawn as nine points, with these weights of its corners.
SAMPLES = np.array([[(1 - a) * (1 - b), a * (1 - b), a * b, (1 - a) * b] for a, b in _ALONG])

Recipe = dict[str, tuple[float, float]]  # for each shape: its chance and its usual weight

# The prototypes of Ekman and Friesen, and their common variants, in the head's own shapes.
EXPRESSIONS: dict[str, list[Recipe]] = {
    "neutral": [
        {"browOuterUp": (0.3, 0.3), "browDown": (0.15, 0.2), "eyeBlink": (0.35, 0.6),
         "eyeSquint": (0.2, 0.4), "mouthPress": (0.2, 0.3), "jawOpen": (0.3, 0.08),
         "mouthPucker": (0.1, 0.3), "mouthDimple": (0.2, 0.3)},
    ],
    "happy": [
        {"mouthSmile": (1, 0.7), "cheekSquint": (0.7, 0.5), "eyeSquint": (0.5, 0.4),
         "mouthUpperUp": (0.4, 0.3), "mouthLowerDown": (0.4, 0.3)},
    ],
    "sad": [
        {"browInnerUp": (0.9, 0.9), "browDown": (0.7, 0.4), "mouthFrown": (0.95, 0.9),
         "mouthShrugLower": (0.8, 0.6), "eyeBlink": (0.5, 0.25), "mouthPucker": (0.2, 0.2)},
    ],
    "angry": [
        {"browDown": (1, 1.0), "eyeSquint": (0.6, 0.6), "eyeWide": (0.3, 0.6),
         "mouthPress": (0.9, 0.8), "mouthRollLower": (0.5, 0.3), "mouthRollUpper": (0.5, 0.3),
         "mouthShrugLower": (0.7, 0.5), "mouthPucker": (0.5, 0.35), "noseSneer": (0.2, 0.2)},
    ],
    "surprised": [
        {"browInnerUp": (1, 0.8), "browOuterUp": (1, 0.9), "eyeWide": (0.9, 0.8),
         "jawOpen": (0.9, 0.35), "mouthFunnel": (0.4, 0.3)},
    ],
    "disgusted": [
        {"noseSneer": (1, 0.9), "browDown": (0.85, 0.7), "eyeSquint": (0.8, 0.7),
         "cheekSquint": (0.6, 0.6), "mouthShrugUpper": (0.6, 0.5), "mouthShrugLower": (0.6, 0.5),
         "mouthFrown": (0.5, 0.5)},
        {"mouthUpperUp": (1, 0.7), "noseSneer": (0.8, 0.7), "browDown": (0.8, 0.6),
         "eyeSquint": (0.8, 0.6), "mouthFrown": (0.7, 0.7), "mouthLowerDown": (0.4, 0.3),
         "mouthStretch": (0.3, 0.4), "jawOpen": (0.3, 0.12)},
    ],
    "scared": [
        {"browInnerUp": (1, 1.0), "browDown": (0.7, 0.35), "browOuterUp": (0.5, 0.4),
         "eyeWide": (0.9, 1.0), "mouthStretch": (0.95, 0.8), "mouthLowerDown": (0.7, 0.45),
         "mouthFrown": (0.5, 0.5), "jawOpen": (0.7, 0.18)},
    ],
}  # fmt: skip
# The lips of "ah", "ee", "s", "oh", "oo", "f", "sh" and "m".
VISEMES: list[Recipe] = [
    {"jawOpen": (1, 0.25), "mouthLowerDown": (0.6, 0.25), "mouthUpperUp": (0.5, 0.15)},
    {"jawOpen": (1, 0.08), "mouthLowerDown": (1, 0.4), "mouthUpperUp": (0.8, 0.25),
     "mouthStretch": (0.6, 0.2), "mouthDimple": (0.5, 0.3)},
    {"jawOpen": (0.7, 0.1), "mouthLowerDown": (1, 0.6), "jawForward": (0.5, 0.3),
     "mouthFunnel": (0.4, 0.2)},
    {"jawOpen": (1, 0.2), "mouthFunnel": (1, 0.45), "mouthPucker": (0.7, 0.35)},
    {"jawOpen": (1, 0.08), "mouthFunnel": (0.8, 0.35), "mouthPucker": (1, 0.7)},
    {"jawOpen": (1, 0.05), "mouthRollLower": (1, 0.5), "mouthUpperUp": (1, 0.25)},
    {"mouthFunnel": (1, 0.5), "mouthLowerDown": (1, 0.3), "mouthUpperUp": (1, 0.25)},
    {"mouthPress": (1, 0.4), "mouthRollLower": (0.8, 0.3), "mouthRollUpper": (0.8, 0.3)},
]  # fmt: skip


def _read_vertices(path: Path) -> np.ndarray:
    """With y down and z away from the camera."""
    lines = [line[2:] for line in path.read_text().splitlines() if line.startswith("v ")]
    return np.loadtxt(lines, np.float32) * np.array([1, -1, -1], np.float32)


class HeadModel:
    def __init__(self, folder: Path) -> None:
        """`folder` is ICT-FaceKit's `FaceXModel`."""
        neutral = folder / "generic_neutral_mesh.obj"
        index = json.loads((folder / "vertex_indices.json").read_text())
        self._landmarks = index["idx_to_landmark_verts"]
        rest = _read_vertices(neutral)
        centre, axis = align(self._points(rest))
        self._rest = (rest - [centre.real, centre.imag, rest[self._landmarks[62], 2]]) / abs(axis)
        self._shapes = {
            name: (_read_vertices(folder / f"{name}.obj") - rest) / abs(axis)
            for name in index["expressions"]
        }
        quads, parts, part = [], [], None
        for line in neutral.read_text().splitlines():
            if line.startswith("usemtl"):
                part = PARTS.get(line.split()[1])
            elif line.startswith("f ") and part is not None:
                corners = [int(corner.split("/")[0]) - 1 for corner in line.split()[1:]]
                quads.append((corners * 2)[:4])
                parts.append(part)
        self._quads, self._parts = np.array(quads), np.repeat(parts, len(SAMPLES))
        self._rest_samples = self._sample(self._rest)

    def _points(self, vertices: np.ndarray) -> np.ndarray:
        return vertices[self._landmarks, 0] + 1j * vertices[self._landmarks, 1]

    def _sample(self, vertices: np.ndarray) -> np.ndarray:
        return (SAMPLES @ vertices[self._quads]).reshape(-1, 3)

    def _shade(self, vertices: np.ndarray, quads: np.ndarray, lamp: np.ndarray) -> np.ndarray:
        a, b, c, d = vertices[self._quads[quads]].transpose(1, 0, 2)
        normals = np.cross(c - a, d - b)
        facing = normals @ lamp / (np.linalg.norm(normals, axis=1) * np.linalg.norm(lamp) + 1e-12)
        return 0.35 + facing.clip(0)

    def deformation(self, recipe: Recipe, strength: float, random: Random) -> Deformation:
        moved = self._rest.copy()
        for name, (chance, usual) in recipe.items():
            if random.random() < chance:
                weight = strength * usual * random.uniform(0.65, 1.35)
                for shape in {name, f"{name}_L", f"{name}_R"} & self._shapes.keys():
                    moved += weight * random.uniform(0.85, 1.15) * self._shapes[shape]
        samples = self._sample(moved)
        seen, nearest = rasterise(samples)
        skin = seen & (self._parts[nearest] == SKIN)
        lamp = np.array([random.gauss(0, 0.35), random.gauss(-0.6, 0.25), -1.0])
        before, after = (
            self._shade(each, nearest.ravel() // len(SAMPLES), lamp).reshape(SIDE, SIDE)
            for each in (self._rest, moved)
        )
        shifts = (samples - self._rest_samples)[nearest]
        flow = np.array([fill(shifts[..., axis], skin) for axis in (0, 1)])
        # The rim of an eye or of the lips was hidden at rest, and has no shade to compare with.
        light = np.exp(fill(np.log(after / before).clip(-0.6, 0.25), skin))
        lips = cv2.dilate(polygon(self._points(moved)[INNER_LIPS]), np.ones((3, 3), np.uint8))
        teeth = seen & (self._parts[nearest] == TEETH)
        lit = np.exp(-samples[nearest, 2].clip(0) / random.uniform(0.07, 0.2))
        level = random.uniform(0.15, 0.4) + teeth * lit * random.uniform(0.5, 1.2)
        cover, level = (
            cv2.GaussianBlur(x.astype(np.float32), (0, 0), 0.6) for x in (lips * ~skin, level)
        )
        return Deformation(self._points(self._rest), flow, light, cover, level)

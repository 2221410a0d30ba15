"""The outside models that label boxes, landmarks and facial actions for training."""

from __future__ import annotations

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import openvino

from fer_ros.faces.crop_box import CropBox, warp
from fer_ros.labels import ACTIONS
from pretraining.corpus import Mesh

# Face Mesh vertices in the order of dlib's 68 landmarks.
MESH_VERTICES = [
    127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,
    168, 197, 5, 1, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181,
    78, 82, 13, 312, 308, 317, 14, 87,
]  # fmt: skip
# Those that the blendshape model takes.
BLENDSHAPE_VERTICES = [
    0, 1, 4, 5, 6, 7, 8, 10, 13, 14, 17, 21, 33, 37, 39, 40, 46, 52, 53, 54, 55, 58, 61, 63, 65, 66,
    67, 70, 78, 80, 81, 82, 84, 87, 88, 91, 93, 95, 103, 105, 107, 109, 127, 132, 133, 136, 144,
    145, 146, 148, 149, 150, 152, 153, 154, 155, 157, 158, 159, 160, 161, 162, 163, 168, 172, 173,
    176, 178, 181, 185, 191, 195, 197, 234, 246, 249, 251, 263, 267, 269, 270, 276, 282, 283, 284,
    285, 288, 291, 293, 295, 296, 297, 300, 308, 310, 311, 312, 314, 317, 318, 321, 323, 324, 332,
    334, 336, 338, 356, 361, 362, 365, 373, 374, 375, 377, 378, 379, 380, 381, 382, 384, 385, 386,
    387, 388, 389, 390, 397, 398, 400, 402, 405, 409, 415, 454, 466, *range(468, 478),
]  # fmt: skip
# Each action is the mean of these outputs of the blendshape model.
BLENDSHAPES = {
    "smile": [44, 45],  # mouthSmile
    "frown": [30, 31],  # mouthFrown
    "upper_lip_raise": [48, 49],  # mouthUpperUp
    "mouth_open": [25],  # jawOpen
    "brow_raise": [3, 4, 5],  # browInnerUp, browOuterUp
    "brow_lower": [1, 2],  # browDown
    "eyes_wide": [21, 22],  # eyeWide
    "squint": [19, 20],  # eyeSquint
    "eyes_closed": [9, 10],  # eyeBlink
}
MESH_SIDE = 256
MESH_MARGIN = 1.5
MAX_DISAGREEMENT = 0.1  # between the teachers' eyes and mouth corners, in face sizes


class FaceMesh:
    """The two networks in MediaPipe's `face_landmarker.task`."""

    def __init__(self, task: Path) -> None:
        with TemporaryDirectory() as folder, zipfile.ZipFile(task) as archive:
            self._mesh, self._blendshapes = (
                _compile(archive.extract(name, folder), shape)
                for name, shape in [
                    ("face_landmarks_detector.tflite", [1, MESH_SIDE, MESH_SIDE, 3]),
                    ("face_blendshapes.tflite", [1, len(BLENDSHAPE_VERTICES), 2]),
                ]
            )

    def fit(self, image: np.ndarray, face: CropBox, passes: int = 2) -> Mesh | None:
        """Of the face at about that place in a grey or BGR image; None where it sees no face."""
        rgb = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)
        window = CropBox(face.centre, MESH_MARGIN * 0.9 * face.axis)
        for _ in range(passes):
            crop = warp(rgb, window, MESH_SIDE, cv2.BORDER_REPLICATE)
            outputs = self._mesh(crop[None] / np.float32(255))
            x, y, z = outputs[0].reshape(-1, 3).T / MESH_SIDE
            points, depth = window.to_image(x + 1j * y - 0.5 - 0.5j), window.size * z
            window = _around(points)
        if outputs[1].item() < 0:
            return None
        pixels = np.stack([points.real, points.imag, depth], 1).astype(np.float32)
        # Upright and at one scale, so that neither roll nor size reads as an action.
        upright = (window.from_image(points[BLENDSHAPE_VERTICES]) + 0.5 + 0.5j) * MESH_SIDE
        scores = self._blendshapes(upright.astype(np.complex64).view(np.float32).reshape(1, -1, 2))
        actions = [scores[0][BLENDSHAPES[action]].mean() for action in ACTIONS]
        return Mesh(pixels[MESH_VERTICES], np.array(actions, np.float32))


def _compile(path: str, shape: list[int]) -> openvino.CompiledModel:
    core = openvino.Core()
    model = core.read_model(path)
    model.reshape(shape)
    options = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    return core.compile_model(model, "CPU", {**options, "ENABLE_CPU_PINNING": False})


def _around(points: np.ndarray) -> CropBox:
    """The window in which the mesh expects a face with these vertices."""
    turn = np.exp(1j * np.angle(points[263] - points[33]))
    upright = points / turn
    low = complex(upright.real.min(), upright.imag.min())
    span = complex(upright.real.max(), upright.imag.max()) - low
    return CropBox((low + span / 2) * turn, MESH_MARGIN * max(span.real, span.imag) * turn)


class Teachers:
    def __init__(self, yunet: Path, task: Path) -> None:
        self._yunet = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), 0.3)
        self._mesh = FaceMesh(task)

    def detect(self, bgr: np.ndarray, pad: int) -> np.ndarray:
        """YuNet's rows: x, y, width, height, five points, score. `pad` helps on tight crops."""
        padded = cv2.copyMakeBorder(bgr, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
        self._yunet.setInputSize(padded.shape[1::-1])
        rows = self._yunet.detect(padded)[1]
        if rows is None:
            return np.zeros((0, 15), np.float32)
        rows[:, :2] -= pad
        rows[:, 4:14] -= pad
        return rows

    def mesh(self, bgr: np.ndarray, row: np.ndarray) -> Mesh | None:
        """For one of YuNet's rows; None when the teachers disagree."""
        five = row[4:14:2] + 1j * row[5:14:2]
        down = five[3:].mean() - five[:2].mean()
        centre = complex(*(row[:2] + row[2:4] / 2))
        mesh = self._mesh.fit(bgr, CropBox(centre, row[3] * -1j * down / (abs(down) + 1e-6)))
        if mesh is None:
            return None
        points = mesh.points
        four = np.array([points[36:42].mean(), points[42:48].mean(), points[48], points[54]])
        disagreement = np.abs(four - five[[0, 1, 3, 4]]).mean() / np.sqrt(row[2] * row[3])
        return mesh if disagreement <= MAX_DISAGREEMENT else None

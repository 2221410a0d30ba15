"""The two outside models that label boxes and landmarks for training."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from fer_ros.faces.placement import Placement, warp

# Face Mesh vertices in the order of dlib's 68 landmarks.
MESH_VERTICES = [
    127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300,
    168, 197, 5, 1, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181,
    78, 82, 13, 312, 308, 317, 14, 87,
]  # fmt: skip
MESH_SIDE = 192
MESH_MARGIN = 1.5
MAX_DISAGREEMENT = 0.1  # between the teachers' eyes and mouth corners, in face sizes


class Teachers:
    def __init__(self, yunet: Path, mesh: Path) -> None:
        self._yunet = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), 0.3)
        self._mesh = cv2.dnn.readNetFromTFLite(str(mesh))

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

    def landmarks(self, bgr: np.ndarray, row: np.ndarray) -> np.ndarray | None:
        """68 x 3 pixels for one of YuNet's rows, or None when the teachers disagree."""
        five = row[4:14:2] + 1j * row[5:14:2]
        down = five[3:].mean() - five[:2].mean()
        centre = complex(*(row[:2] + row[2:4] / 2))
        axis = MESH_MARGIN * 0.9 * row[3] * -1j * down / (abs(down) + 1e-6)
        for _ in range(2):
            points, depth, presence = self._fit_mesh(bgr, centre, axis)
            turn = np.exp(1j * np.angle(points[263] - points[33]))
            upright = points / turn
            low = complex(upright.real.min(), upright.imag.min())
            span = complex(upright.real.max(), upright.imag.max()) - low
            centre, axis = (low + span / 2) * turn, MESH_MARGIN * max(span.real, span.imag) * turn
        points, depth = points[MESH_VERTICES], depth[MESH_VERTICES]
        four = np.array([points[36:42].mean(), points[42:48].mean(), points[48], points[54]])
        disagreement = np.abs(four - five[[0, 1, 3, 4]]).mean() / np.sqrt(row[2] * row[3])
        if presence < 0 or disagreement > MAX_DISAGREEMENT:
            return None
        return np.stack([points.real, points.imag, depth], 1).astype(np.float32)

    def _fit_mesh(
        self, bgr: np.ndarray, centre: complex, axis: complex
    ) -> tuple[np.ndarray, np.ndarray, float]:
        step = axis / MESH_SIDE
        origin = centre - axis * (0.5 + 0.5j)
        crop = warp(bgr, Placement(centre, axis), MESH_SIDE, cv2.BORDER_REPLICATE)
        self._mesh.setInput(cv2.dnn.blobFromImage(crop, 1 / 255, swapRB=True))
        vertices, presence = self._mesh.forward(["conv2d_21", "conv2d_31"])
        x, y, z = vertices.reshape(-1, 3).T
        return origin + step * (x + 1j * y), abs(step) * z, presence.item()

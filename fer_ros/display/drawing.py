"""Draws an observation onto its image."""

from __future__ import annotations

import cv2
import numpy as np

from fer_ros.observation import Observation

ADDRESSEE = (90, 220, 90)
OTHER = (240, 190, 90)
PAPER = (235, 235, 235)
INK = (25, 25, 25)


def annotate(bgr: np.ndarray, seen: Observation) -> np.ndarray:
    """A copy with each face's box, landmarks and label, and the one word in the corner."""
    canvas = bgr.copy()
    scale = max(0.4, min(canvas.shape[:2]) / 900)
    for face in reversed(seen.faces):
        colour = ADDRESSEE if face is seen.addressee else OTHER
        x, y, width, height = map(round, face.box)
        cv2.rectangle(canvas, (x, y), (x + width, y + height), colour, round(3 * scale))
        if face.size > 80:
            for point in face.landmarks.round().astype(int).tolist():
                cv2.circle(canvas, point, 1 + int(face.size / 400), colour, -1, cv2.LINE_AA)
        detail = face.reason.replace("_", " ") or f"{face.confidence:.0%}"
        _caption(canvas, f"{face.id}: {face.expression} ({detail})", x, y, scale, colour)
    _caption(canvas, seen.expression, 0, 0, 1.3 * scale, PAPER)
    return canvas


def captioned(bgr: np.ndarray, text: str) -> np.ndarray:
    canvas = bgr.copy()
    _caption(canvas, text, 0, 0, min(canvas.shape[:2]) / 500, PAPER)
    return canvas


def _caption(
    canvas: np.ndarray, text: str, left: int, bottom: int, scale: float, colour: tuple[int, ...]
) -> None:
    font = cv2.FONT_HERSHEY_SIMPLEX
    (width, height), descent = cv2.getTextSize(text, font, scale, 1)
    left = max(0, min(left, canvas.shape[1] - width - 8))
    top = max(0, bottom - height - descent - 6)
    cv2.rectangle(canvas, (left, top), (left + width + 8, top + height + descent + 6), colour, -1)
    cv2.putText(canvas, text, (left + 4, top + height + 4), font, scale, INK, 1, cv2.LINE_AA)

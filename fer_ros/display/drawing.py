"""Draws an observation onto its image."""

from __future__ import annotations

import cv2
import numpy as np

from fer_ros.observation import Face, Observation

ADDRESSEE = (90, 220, 90)
OTHER = (240, 190, 90)
SPEAKING = (70, 210, 255)
PAPER = (235, 235, 235)
INK = (25, 25, 25)
FONT = cv2.FONT_HERSHEY_SIMPLEX
MIN_ACTION = 0.3  # weaker ones are not written
MAX_ACTIONS = 3
MIN_DETAILED_SIZE = 40  # pixels; under the faces of a crowd, more text would hide the next row
MIN_LANDMARK_SIZE = 80


def annotate(bgr: np.ndarray, seen: Observation) -> np.ndarray:
    """A copy with each face's box, landmarks, label and actions, and the one word in the corner."""
    canvas = bgr.copy()
    scale = max(0.4, min(canvas.shape[:2]) / 900)
    for face in reversed(seen.faces):
        _draw_face(canvas, face, scale, face_colour(face, seen))
    _caption(canvas, seen.expression, 0, 0, 1.3 * scale, PAPER)
    return canvas


def face_colour(face: Face, seen: Observation) -> tuple[int, int, int]:
    """Blue, green and red from 0 to 255. The addressee stands out."""
    return ADDRESSEE if face is seen.addressee else OTHER


def captioned(bgr: np.ndarray, text: str) -> np.ndarray:
    """A copy with the text in its top left corner."""
    canvas = bgr.copy()
    _caption(canvas, text, 0, 0, min(canvas.shape[:2]) / 500, PAPER)
    return canvas


def _draw_face(canvas: np.ndarray, face: Face, scale: float, colour: tuple[int, ...]) -> None:
    x, y, width, height = map(round, face.box)
    cv2.rectangle(canvas, (x, y), (x + width, y + height), colour, round(3 * scale))
    if face.size > MIN_LANDMARK_SIZE:
        for point in face.landmarks.round().astype(int).tolist():
            cv2.circle(canvas, point, 1 + int(face.size / 400), colour, -1, cv2.LINE_AA)
    detail = face.reason.replace("_", " ") or f"{face.confidence:.0%}"
    line = _line_height(scale)
    _caption(canvas, f"{face.id}: {face.expression} ({detail})", x, y - line, scale, colour)
    notes = [("speaking", SPEAKING)] if face.speaking else []
    if face.size >= MIN_DETAILED_SIZE:
        notes += [(text, PAPER) for text in _strongest_actions(face)]
    top = min(y + height + 2, canvas.shape[0] - line * len(notes))
    for row, (text, background) in enumerate(notes):
        _caption(canvas, text, x, top + row * line, scale, background)


def _strongest_actions(face: Face) -> list[str]:
    ranked = sorted(face.actions.items(), key=lambda action: action[1], reverse=True)
    return [
        f"{name.replace('_', ' ')} {strength:.1f}"
        for name, strength in ranked[:MAX_ACTIONS]
        if strength >= MIN_ACTION
    ]


def _line_height(scale: float) -> int:
    (_, height), descent = cv2.getTextSize("Ag", FONT, scale, 1)
    return height + descent + 6


def _caption(
    canvas: np.ndarray, text: str, left: int, top: int, scale: float, colour: tuple[int, ...]
) -> None:
    (width, height), _ = cv2.getTextSize(text, FONT, scale, 1)
    left, top = max(0, min(left, canvas.shape[1] - width - 8)), max(0, top)
    cv2.rectangle(canvas, (left, top), (left + width + 8, top + _line_height(scale)), colour, -1)
    cv2.putText(canvas, text, (left + 4, top + height + 4), FONT, scale, INK, 1, cv2.LINE_AA)

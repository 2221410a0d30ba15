"""The messages of REP-155 (ROS4HRI) about faces, in CDR."""

from __future__ import annotations

from collections.abc import Callable, Collection

import cv2
import numpy as np

from fer_ros.faces.crop_box import CropBox, warp
from fer_ros.faces.location import Location
from fer_ros.faces.quality import COVERED
from fer_ros.faces.shape import align
from fer_ros.labels import MOUTH_ACTIONS
from fer_ros.messages.cdr import Header, headed
from fer_ros.messages.images import raw_image
from fer_ros.messages.results import Results
from fer_ros.messages.transforms import Transform, tf_message
from fer_ros.observation import Face

FACE_TOPICS = {
    "roi": "hri_msgs/NormalizedRegionOfInterest2D",
    "cropped": "sensor_msgs/Image",
    "aligned": "sensor_msgs/Image",
    "landmarks": "hri_msgs/FacialLandmarks",
    "expression": "hri_msgs/Expression",
    "facs": "hri_msgs/FacialActionUnits",
}
CROP_SIDE = 128
ALIGNED_MARGIN = 1.2
# Valence and arousal: where each label is usually drawn on the circumplex. Not measured.
CIRCUMPLEX = {
    "neutral": (0.0, 0.0),
    "happy": (0.8, 0.4),
    "sad": (-0.7, -0.4),
    "angry": (-0.6, 0.7),
    "surprised": (0.1, 0.8),
    "disgusted": (-0.7, 0.3),
    "scared": (-0.5, 0.8),
}
# The nearest codes of the Facial Action Coding System, which index the message's arrays.
ACTION_UNITS = {
    "smile": [12],
    "frown": [15],
    "brow_raise": [1, 2],
    "brow_lower": [4],
    "eyes_wide": [5],
    "squint": [7],
    "eyes_closed": [43],
    "upper_lip_raise": [10],
    "mouth_open": [26],
    "speaking": [50],
}
UNIT_COUNT = 99
# From a face's frame (x out of the face, z up) to its gaze's (z out of the face, y down).
GAZE = Location((0.0, 0.0, 0.0), (-0.5, 0.5, -0.5, 0.5))


def ids_list(header: Header, face_ids: Collection[str]) -> bytes:
    """An hri_msgs/IdsList."""
    message = headed(header)
    message.integers(len(face_ids))
    for face_id in face_ids:
        message.text(face_id)
    return bytes(message)


def face_frames(results: Results) -> bytes:
    """A TFMessage with `face_<id>` and `gaze_<id>` of each face in view."""
    transforms = []
    for face in results.seen.faces:
        name = results.face_id(face.id)
        transforms += [
            Transform(results.header.frame_id, f"face_{name}", results.location(face)),
            Transform(f"face_{name}", f"gaze_{name}", GAZE),
        ]
    return tf_message(results.header.stamp_ns, transforms)


class FaceMessages:
    """One face's messages: a method for each of FACE_TOPICS.

    `shape` is the image's height and width, and `colours` gives its BGR pixels.
    """

    def __init__(
        self, header: Header, face: Face, shape: tuple[int, ...], colours: Callable[[], np.ndarray]
    ) -> None:
        self._header, self._face, self._colours = header, face, colours
        self._height, self._width = shape[:2]

    def roi(self) -> bytes:
        x, y, width, height = self._face.box
        message = headed(self._header)
        message.floats(x / self._width, y / self._height)
        message.floats((x + width) / self._width, (y + height) / self._height, self._face.score)
        return bytes(message)

    def cropped(self) -> bytes:
        x, y, width, height = self._face.box
        side = max(width, height, 1.0)
        crop = self._warp(CropBox(complex(x + width / 2, y + height / 2), side))
        across, down = (round(CROP_SIDE * (1 - extent / side) / 2) for extent in (width, height))
        padded = np.zeros_like(crop)
        inside = np.s_[down : CROP_SIDE - down, across : CROP_SIDE - across]
        padded[inside] = crop[inside]
        return raw_image(self._header, padded)

    def aligned(self) -> bytes:
        centre, axis = align(self._face.landmarks @ [1, 1j])
        return raw_image(self._header, self._warp(CropBox(centre, ALIGNED_MARGIN * axis)))

    def landmarks(self) -> bytes:
        points = self._face.landmarks
        pupils = [points[36:42].mean(0), points[42:48].mean(0)]
        shares = np.vstack([points, *pupils]) / [self._width, self._height]
        inside = ((shares >= 0) & (shares <= 1)).all(1)
        rows = np.column_stack([shares.clip(0, 1), np.where(inside, self._face.score, 0)])
        message = headed(self._header)
        message.add(rows.astype("<f4").tobytes())
        message.integers(self._height, self._width)
        return bytes(message)

    def expression(self) -> bytes:
        face = self._face
        valid = {label: face.probabilities.get(label, 0.0) for label in CIRCUMPLEX}
        label, confidence = max(valid.items(), key=lambda item: item[1])
        if face.expression in valid:
            label, confidence = face.expression, face.confidence
        valence, arousal = np.dot([*valid.values()], [*CIRCUMPLEX.values()]).tolist()
        message = headed(self._header)
        message.text(label)
        message.floats(valence, arousal, confidence)
        return bytes(message)

    def facs(self) -> bytes:
        face = self._face
        measured = {**face.actions, "speaking": float(face.speaking)}
        if face.reason == COVERED:
            for name in *MOUTH_ACTIONS, "speaking":
                del measured[name]
        intensity, confidence = [0.0] * UNIT_COUNT, [0.0] * UNIT_COUNT
        for name, strength in measured.items():
            for unit in ACTION_UNITS[name]:
                intensity[unit], confidence[unit] = strength, face.score
        message = headed(self._header)
        message.floats(*intensity, *confidence)
        return bytes(message)

    def _warp(self, crop_box: CropBox) -> np.ndarray:
        return warp(self._colours(), crop_box, CROP_SIDE, cv2.BORDER_CONSTANT)

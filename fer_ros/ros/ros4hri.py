"""REP-155's face topics and TF frames."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped
from hri_msgs.msg import (
    Expression,
    FacialLandmarks,
    IdsList,
    NormalizedPointOfInterest2D,
    NormalizedRegionOfInterest2D,
)
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from fer_ros.faces.crop_box import CropBox, warp
from fer_ros.faces.location import Intrinsics, locate
from fer_ros.faces.shape import align
from fer_ros.frames.cdr import Frame
from fer_ros.labels import LEFT
from fer_ros.observation import Face, Observation
from fer_ros.ros.images import image_message
from fer_ros.ros.subscription import advertise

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
FACE_TOPICS = {
    "roi": NormalizedRegionOfInterest2D,
    "cropped": Image,
    "aligned": Image,
    "landmarks": FacialLandmarks,
    "expression": Expression,
}


class Ros4hri:
    def __init__(self, node: Node, face_id: Callable[[Face], str]) -> None:
        self._node, self._face_id = node, face_id
        self._tracked = advertise(node, IdsList, "humans/faces/tracked", 10)
        self._tf = advertise(node, TFMessage, "/tf", 100)
        self._faces: dict[str, dict[str, Any]] = {}

    def publish(
        self,
        header: Header,
        seen: Observation,
        frame: Frame | None,
        shape: tuple[int, ...],
        camera: Intrinsics | None,
    ) -> None:
        faces = {self._face_id(face): face for face in seen.faces}
        for name in faces.keys() - self._faces.keys():
            self._faces[name] = {
                topic: advertise(self._node, kind, f"humans/faces/{name}/{topic}", 1)
                for topic, kind in FACE_TOPICS.items()
            }
        self._tracked.publish(IdsList(header=header, ids=[*faces]))
        if frame is not None:
            colours = functools.cache(frame.bgr)
            for name, face in faces.items():
                view = FaceView(header, face, shape, colours)
                for topic, publisher in self._faces[name].items():
                    if publisher.get_subscription_count():
                        publisher.publish(getattr(view, topic)())
        if camera and faces and self._tf.get_subscription_count():
            transforms = [_transform(header, name, face, camera) for name, face in faces.items()]
            self._tf.publish(TFMessage(transforms=transforms))
        for event in seen.events:
            if event.kind == LEFT:
                self._withdraw(self._face_id(event.face))

    def close(self, header: Header) -> None:
        self._tracked.publish(IdsList(header=header))
        for name in [*self._faces]:
            self._withdraw(name)
        self._node.destroy_publisher(self._tracked)
        self._node.destroy_publisher(self._tf)

    def _withdraw(self, name: str) -> None:
        for publisher in self._faces.pop(name, {}).values():
            self._node.destroy_publisher(publisher)


class FaceView:
    """One face's messages: a method for each of FACE_TOPICS."""

    def __init__(
        self, header: Header, face: Face, shape: tuple[int, ...], colours: Callable[[], np.ndarray]
    ) -> None:
        self._header, self._face, self._colours = header, face, colours
        self._height, self._width = shape[:2]

    def roi(self) -> NormalizedRegionOfInterest2D:
        x, y, width, height = self._face.box
        return NormalizedRegionOfInterest2D(
            header=self._header,
            xmin=x / self._width,
            ymin=y / self._height,
            xmax=(x + width) / self._width,
            ymax=(y + height) / self._height,
            c=self._face.score,
        )

    def cropped(self) -> Image:
        x, y, width, height = self._face.box
        side = max(width, height, 1.0)
        crop = self._warp(CropBox(complex(x + width / 2, y + height / 2), side))
        across, down = (round(CROP_SIDE * (1 - extent / side) / 2) for extent in (width, height))
        padded = np.zeros_like(crop)
        inside = np.s_[down : CROP_SIDE - down, across : CROP_SIDE - across]
        padded[inside] = crop[inside]
        return image_message(self._header, padded)

    def aligned(self) -> Image:
        centre, axis = align(self._face.landmarks @ [1, 1j])
        return image_message(self._header, self._warp(CropBox(centre, ALIGNED_MARGIN * axis)))

    def landmarks(self) -> FacialLandmarks:
        points = self._face.landmarks
        pupils = [points[36:42].mean(0), points[42:48].mean(0)]
        shares = np.vstack([points, *pupils]) / [self._width, self._height]
        scores = self._face.score * ((shares >= 0) & (shares <= 1)).all(1)
        rows = np.column_stack([shares.clip(0, 1), scores]).tolist()
        return FacialLandmarks(
            header=self._header,
            landmarks=[NormalizedPointOfInterest2D(x=x, y=y, c=c) for x, y, c in rows],
            height=self._height,
            width=self._width,
        )

    def expression(self) -> Expression:
        face = self._face
        valid = {label: face.probabilities.get(label, 0.0) for label in CIRCUMPLEX}
        label, confidence = max(valid.items(), key=lambda item: item[1])
        if face.expression in valid:
            label, confidence = face.expression, face.confidence
        valence, arousal = np.dot([*valid.values()], [*CIRCUMPLEX.values()]).tolist()
        return Expression(
            header=self._header,
            expression=label,
            valence=valence,
            arousal=arousal,
            confidence=confidence,
        )

    def _warp(self, crop_box: CropBox) -> np.ndarray:
        return warp(self._colours(), crop_box, CROP_SIDE, cv2.BORDER_CONSTANT)


def _transform(header: Header, name: str, face: Face, camera: Intrinsics) -> TransformStamped:
    stamped = TransformStamped(header=header, child_frame_id=f"face_{name}")
    move, turn = stamped.transform.translation, stamped.transform.rotation
    (move.x, move.y, move.z), (turn.x, turn.y, turn.z, turn.w) = locate(face, camera)
    return stamped

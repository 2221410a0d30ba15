"""Pictures, films, data sets and bags, all made of the two public-domain portraits."""

from itertools import groupby
from random import Random

import cv2
import numpy as np

from fer_ros import Settings
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.finder import FaceFinder
from fer_ros.recordings.video import VideoWriter
from fer_ros.teaching.face_warp import FaceWarp
from fer_ros.teaching.synthetic_expressions import part_lips, press_lips, synthesise
from fer_ros.training.examples import view_of

SECOND = 10**9
EMPTY = compose([])
SMILING = compose([Figure("collins", 320, 200, 130)])
STERN = compose([Figure("hopper", 320, 200, 130)])
PAIR = compose([Figure("hopper", 150, 200, 90), Figure("collins", 450, 200, 140)])


def play(recognizer, picture, seconds, rate=30, start=0.0):
    """`picture` is an image, or a function from seconds to an image or a list of figures."""
    seen = []
    for index in range(round(seconds * rate)):
        now = start + index / rate
        image = picture(now) if callable(picture) else picture
        image = compose(image) if isinstance(image, list) else image
        seen.append(recognizer.process(image, round(now * SECOND)))
    return seen


def in_turn(words):
    return [word for word, _ in groupby(words)]


def centre(face):
    return np.array(face.box[:2]) + np.array(face.box[2:]) / 2


def view_in(picture, settings=None):
    return view_of(picture, FaceFinder(settings or Settings()).search_still(picture)[0])


def posed(picture, label, strength):
    """The picture's face with another expression, on a grey wall."""
    image, fit = view_in(picture)
    return _on_a_wall(synthesise(image, fit.crop_box, fit.landmarks, label, strength, Random(1))[0])


def mouthing(picture, opening):
    image, fit = view_in(picture)
    face_warp = FaceWarp(image, fit.crop_box, fit.landmarks, Random(1))
    for side in (-1, 1) if opening else ():
        face_warp.outward = side
        (part_lips if opening > 0 else press_lips)(face_warp, abs(opening))
    return _on_a_wall(face_warp.render()[0])


def eyes_shut(picture):
    """Lids are painted over the eyes, with a line of lashes below each."""
    face, picture = FaceFinder(Settings()).search_still(picture)[0], picture.copy()
    for eye in face.landmarks[36:42], face.landmarks[42:48]:
        (x, y), width = (eye.mean().real, eye.mean().imag), abs(eye[3] - eye[0])
        skin = picture[round(y + 0.9 * width), round(x)].tolist()
        cv2.ellipse(
            picture, ((x, y - 0.1 * width), (1.4 * width, 0.7 * width), 0), skin, -1, cv2.LINE_AA
        )
        axes = round(0.55 * width), round(0.25 * width)
        cv2.ellipse(picture, (round(x), round(y)), axes, 0, 10, 170, (30, 30, 40), 2, cv2.LINE_AA)
    return picture


def _on_a_wall(face):
    return cv2.cvtColor(
        np.pad(face, [(64, 64), (104, 104)], constant_values=150), cv2.COLOR_GRAY2BGR
    )


def write_video(path, frames, rate=10):
    writer = VideoWriter(path, rate)
    for stamp_ns, bgr in frames:
        writer.write((stamp_ns - frames[0][0]) / SECOND, bgr)
    writer.close()
    return path


def write_dataset(root, people=4, takes=3):
    """LABEL/PERSON/N.png, with three labels that any method can tell apart."""
    random = np.random.default_rng(0)
    for label, name in ("stern", "hopper"), ("beaming", "collins"), ("gaping", "hopper"):
        for person, take in np.ndindex(people, takes):
            x, y, size = random.normal([100, 100, 85], 3)
            picture = compose([Figure(name, x, y, size)], 200, 220)
            if label == "gaping":
                mouth = (x, y + 0.27 * size), (0.22 * size, 0.2 * size), 0
                cv2.ellipse(picture, mouth, (30, 30, 60), -1)
            turn = cv2.getRotationMatrix2D((x, y), random.normal(0, 5), 1)
            picture = cv2.warpAffine(picture, turn, (200, 220), borderMode=cv2.BORDER_REPLICATE)
            noisy = picture * random.uniform(0.7, 1) + random.normal(0, 3, picture.shape)
            path = root / label / f"person{person}" / f"{take}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(path), noisy.clip(0, 255).astype(np.uint8))
    return root


def small_film(count=20):
    """Frames of 240 x 180 at 10 Hz: Collins, drifting."""
    return [
        (
            5 * SECOND + index * SECOND // 10,
            compose([Figure("collins", 100 + index, 80, 60)], 240, 180),
        )
        for index in range(count)
    ]


def write_bag(path, frames, topics=("/camera/image_raw",), storage="sqlite3", compression=None):
    """`storage` is sqlite3, mcap or ros1. Frames are (stamp, image) or (stamp, image, recorded)."""
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    old = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if old else Stores.ROS2_HUMBLE)
    if old:
        writer = rosbag1.Writer(path)
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    else:
        writer = rosbag2.Writer(
            path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()]
        )
        if compression:
            mode = rosbag2.CompressionMode[compression.upper()]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    kind, types = "sensor_msgs/msg/Image", store.types
    with writer:
        connections = [writer.add_connection(topic, kind, typestore=store) for topic in topics]
        for stamp_ns, bgr, *recorded in frames:
            stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, SECOND))
            header = types["std_msgs/msg/Header"](*[0] * old, stamp, "camera")
            message = types[kind](header, *bgr.shape[:2], "bgr8", 0, 3 * bgr.shape[1], bgr.ravel())
            data = (store.serialize_ros1 if old else store.serialize_cdr)(message, kind)
            for connection in connections:
                writer.write(connection, recorded[0] if recorded else stamp_ns, data)
    return path

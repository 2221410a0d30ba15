"""The demo scene as a bag, with a labels file that follows from its script."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from fer_ros.demo import scene
from fer_ros.recordings.bags.types import header_message, message_class
from fer_ros.recordings.bags.writer import BagWriter
from fer_ros.recordings.output_files import check_outputs, staged

IMAGES, INFO = "/camera/image_raw/compressed", "/camera/camera_info"
START_NS = 1_700_000_000 * 10**9
FOCAL_PIXELS = 550.0


def write_demo_bag(folder: Path, force: bool) -> tuple[Path, Path]:
    """Write the bag and its labels file into the folder, and give their paths."""
    bag, labels = folder / "scene", folder / "scene_labels.csv"
    check_outputs([bag, labels], [], force)
    k = np.array(
        [[FOCAL_PIXELS, 0, scene.WIDTH / 2], [0, FOCAL_PIXELS, scene.HEIGHT / 2], [0, 0, 1]]
    )
    roi = message_class("sensor_msgs/RegionOfInterest")(0, 0, 0, 0, False)
    lens = "plumb_bob", np.zeros(5), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
    topics = {INFO: "sensor_msgs/CameraInfo", IMAGES: "sensor_msgs/CompressedImage"}
    with staged(bag) as draft:
        writer = BagWriter(draft, topics)
        for elapsed_ns, bgr in scene.frames():
            stamp_ns = START_NS + elapsed_ns
            header = header_message(stamp_ns, "camera")
            info = message_class(topics[INFO])(header, scene.HEIGHT, scene.WIDTH, *lens, 0, 0, roi)
            image = message_class(topics[IMAGES])(
                header, "jpeg", cv2.imencode(".jpg", bgr)[1].ravel()
            )
            writer.write(INFO, stamp_ns, info)
            writer.write(IMAGES, stamp_ns + 1, image)
        writer.close()
    rows = [("start", "end", "label"), *scene.TRUTH]
    with staged(labels) as draft:
        draft.write_text("".join(f"{start},{end},{label}\n" for start, end, label in rows))
    return bag, labels

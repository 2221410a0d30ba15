from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from fer_ros import Recognizer
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.location import locate
from fer_ros.frames.calibration import intrinsics_of

K = np.array([[450.0, 0, 320], [0, 450, 240], [0, 0, 1]])
P = np.array([[340.0, 0, 320], [0, 340, 240], [0, 0, 1]])
LENSES = {"plumb_bob": [-0.33, 0.1, 0, 0, 0], "equidistant": [-0.05, 0.01, 0, 0]}
RECTIFIED = compose([Figure("collins", 520, 260, 75)])


def camera(topic, model, d):
    roi = SimpleNamespace(width=0, height=0, x_offset=0, y_offset=0)
    lens = {"k": K.ravel(), "p": np.c_[P, np.zeros(3)].ravel(), "d": d, "distortion_model": model}
    info = SimpleNamespace(width=640, height=480, binning_x=0, binning_y=0, roi=roi, **lens)
    return intrinsics_of(info, topic, 480, 640)


@pytest.mark.parametrize(("model", "d"), LENSES.items())
def test_a_wide_lens_gives_one_position_raw_and_rectified(model, d):
    pixels = np.dstack(np.meshgrid(np.arange(640.0), np.arange(480.0))).reshape(1, -1, 2)
    undistort = cv2.undistortPoints if model == "plumb_bob" else cv2.fisheye.undistortPoints
    sources = undistort(pixels, K, np.array(d), P=P).reshape(480, 640, 2).astype(np.float32)
    raw = cv2.remap(RECTIFIED, sources, None, cv2.INTER_LINEAR)
    [bent], [straight] = (Recognizer().process_still(image).faces for image in (raw, RECTIFIED))
    truth = locate(straight, camera("/camera/image_rect_color", model, d)).position
    assert truth[0] / truth[2] == pytest.approx((straight.landmarks[27, 0] - 320.5) / 340)
    assert locate(bent, camera("/camera/image_raw", model, d)).position == pytest.approx(
        truth, rel=0.05, abs=0.01
    )


def test_a_lens_that_is_not_known_gives_no_position():
    with pytest.raises(ValueError, match="lens that is not known: 'omni'"):
        camera("/image", "omni", [0.5, 0.1])

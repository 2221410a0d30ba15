from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import SMILING
from scipy.spatial.transform import Rotation

from fer_ros import Recognizer
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.crop_box import CropBox, cut
from fer_ros.faces.location import Intrinsics, locate
from fer_ros.faces.shape import MEAN_FACE, MEAN_FACE_3D, align, head_pose
from fer_ros.observation import Pose


def test_a_crop_is_the_mean_of_its_blocks_and_padded_beyond_the_edge():
    image = np.random.default_rng(0).integers(256, size=(20, 20), dtype=np.uint8)
    means = image[2:14, 4:16].reshape(4, 3, 4, 3).mean((1, 3))
    assert cut(image, CropBox(10 + 8j, 12), 4) == pytest.approx(means, abs=0.5)
    assert (cut(image, CropBox(-50 - 50j, 12), 4) == image[0, 0]).all()


def test_alignment_recovers_a_placement():
    crop_box = CropBox(100 + 50j, 60 + 25j)
    assert align(crop_box.to_image(MEAN_FACE)) == pytest.approx(crop_box)


@pytest.mark.parametrize("pose", [(30, 0, 0), (0, 20, 0), (0, 0, -25), (-35, -15, 10)])
def test_the_pose_is_read_back_from_projected_landmarks(pose):
    yaw, pitch, roll = pose
    turned = Rotation.from_euler("xyz", [pitch, -yaw, roll], degrees=True).apply(MEAN_FACE_3D)
    found, size = head_pose(80 * turned[:, :2] @ [1, 1j] + 200)
    assert (*found, size) == pytest.approx((*pose, 80), abs=0.01)
    if not roll:  # the nose moves right with yaw, and down with pitch
        assert (
            np.sign((turned - MEAN_FACE_3D)[30, :2].round(1)).tolist() == np.sign(pose[:2]).tolist()
        )


def test_a_tilted_photo_shows_in_the_roll():
    tilted = cv2.warpAffine(SMILING, cv2.getRotationMatrix2D((320, 200), -20, 1), (640, 480))
    upright, clockwise = (Recognizer().process_still(i).faces[0].pose for i in (SMILING, tilted))
    assert clockwise.roll - upright.roll == pytest.approx(20, abs=3)


def test_position_follows_the_pinhole_and_a_frontal_face_points_at_the_camera():
    camera, recognizer = Intrinsics(550, 550, 320, 240), Recognizer()
    near, far = (
        recognizer.process_still(compose([Figure("collins", 500, 150, s)])).faces[0]
        for s in (120, 60)
    )
    (x, y, z), orientation = locate(replace(near, pose=Pose(0, 0, 0)), camera)
    assert 0.6 < z < 0.9
    assert locate(far, camera).position[2] == pytest.approx(2 * z, rel=0.1)
    assert x > 0 > y
    forward, _, up = Rotation.from_quat(orientation).as_matrix().T
    assert forward == pytest.approx(-np.array([x, y, z]) / np.linalg.norm([x, y, z]), abs=1e-6)
    assert up[1] < -0.95

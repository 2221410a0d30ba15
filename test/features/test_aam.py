import cv2
import numpy as np
import pytest

from fer_ros.faces.shape import MEAN_FACE
from fer_ros.features.aam import SIMILARITY
from fer_ros.training.aam import build_aam, procrustes

MOUTH = 150 * (MEAN_FACE[48:60] - MEAN_FACE[48:60].mean())
MODES = np.array([2j * np.sign(MOUTH.imag), 0.006j * (MOUTH.real**2 - 200)])  # opening, smile


def draw(shape):
    picture = np.full((384, 384), 190, np.uint8)
    cv2.fillPoly(picture, [(4 * np.c_[shape.real, shape.imag] - 0.5).round().astype(np.int32)], 60)
    return cv2.GaussianBlur(cv2.resize(picture, (96, 96), interpolation=cv2.INTER_AREA), None, 1.5)


@pytest.fixture(scope="module")
def aam():
    shapes = MOUTH + np.random.default_rng(0).uniform(-1, 1, (40, 2)) @ MODES + 48 + 48j
    return build_aam([*map(draw, shapes)], shapes, modes=2)


def test_procrustes_removes_position_scale_and_rotation():
    _, aligned = procrustes(np.array([MOUTH, MOUTH * (1.2 + 0.3j) + 7, MOUTH * 0.8 - 3j]))
    np.testing.assert_allclose(aligned, [aligned[0]] * 3, atol=1e-9)


def test_parameters_and_shapes_are_each_others_inverse(aam):
    parameters = np.array([5.0, -9, 200, 180, 4, -3])
    np.testing.assert_allclose(aam.parameters(aam.shape(parameters)), parameters, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_a_fit_recovers_known_parameters_from_a_perturbed_start(aam, seed):
    random = np.random.default_rng(seed)
    shape = (MOUTH + random.uniform(-0.7, 0.7, 2) @ MODES) * (1.05 + 0.1j) + 50 + 46j
    truth = aam.parameters(aam.from_landmarks @ shape)
    start = truth + random.choice([-1, 1], 6) * np.r_[3, 3, 5, 5, 1.5 * aam.deviations]
    fitted = aam.fit(draw(shape).astype(np.float32), start)
    assert np.linalg.norm(fitted - truth) < 0.25 * np.linalg.norm(start - truth)
    assert (abs(fitted - truth)[SIMILARITY:] < 0.5 * aam.deviations).all()

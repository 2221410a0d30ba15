import cv2
import numpy as np
import pytest
from scenes import PAIR

from fer_ros import Settings
from fer_ros.faces.crop_box import CropBox
from fer_ros.faces.detector import Window
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.sheet import GAP, STRIDE, lay_out


@pytest.mark.parametrize("seed", range(5))
def test_pictures_lie_whole_and_apart_on_the_sheet(seed):
    shapes = sorted(np.random.default_rng(seed).integers(1, 90, (2 + seed, 2)).tolist())[::-1]
    pictures = [np.full(shape, number, np.uint8) for number, shape in enumerate(shapes, 1)]
    sheet, corners = lay_out(pictures)
    assert sheet.shape[0] % STRIDE == sheet.shape[1] % STRIDE == 0
    for picture, (height, width), (top, left) in zip(pictures, shapes, corners, strict=True):
        assert np.array_equal(sheet[top : top + height, left : left + width], picture)
        assert sheet[top : top + height + GAP, left : left + width + GAP].sum() == picture.sum()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_one_pass_places_the_faces_of_several_windows_in_the_whole_image(rotation):
    image = np.ascontiguousarray(np.rot90(cv2.cvtColor(PAIR, cv2.COLOR_BGR2GRAY), rotation // 90))
    finder = FaceFinder(Settings(rotation=rotation))
    faces = [fit.crop_box for fit in finder.search(image)]
    windows = [
        Window(
            50, slice(round(y) - 100, round(y) + 140, step), slice(round(x) - 90, round(x) + 110)
        )
        for (x, y), step in zip(
            [(f.centre.real, f.centre.imag) for f in faces], (2, 1), strict=True
        )
    ]
    proposals = finder.propose(image, windows)
    for face in faces:
        nearest = min((proposal.crop_box for proposal in proposals), key=face.distance)
        assert face.distance(nearest) < 0.15
        assert abs(nearest.axis / face.axis - 1) < 0.3


def test_the_search_around_a_place_finds_the_face_beside_it_and_no_other():
    finder = FaceFinder(Settings())
    places = [CropBox(110 + 240j, 80), CropBox(-500 + 900j, 80)]
    [fit] = finder.search_around(PAIR, places, [])
    assert fit.crop_box.centre.real == pytest.approx(150, abs=20)

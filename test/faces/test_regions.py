import numpy as np
import pytest

from fer_ros.faces import regions
from fer_ros.faces.crop_box import CropBox

GRID = 60, 80


def mask(*places):
    changed = np.zeros(GRID, np.uint8)
    for place in places:
        changed[place] = 1
    return changed


def covered(found, grid=GRID):
    blocks = np.zeros(grid, bool)
    for region in found:
        blocks[region.blocks] = True
    return blocks


def test_the_space_between_two_changes_is_not_searched():
    changed = mask(np.s_[5:10, 5:10], np.s_[45:50, 15:20])
    searched = covered(regions.for_small_faces(changed.copy(), [], 1))
    assert searched[changed > 0].all()
    assert not searched[20:35].any()


def test_only_a_large_change_may_be_of_a_large_face():
    [region] = regions.for_large_faces(mask(np.s_[5:7, 5:7], np.s_[30:45, 50:62]))
    assert covered([region])[26:49, 46:66].all()
    assert not covered([region])[:15].any()


@pytest.mark.parametrize(("size", "is_searched"), [(5, True), (12, False)])
def test_no_small_face_is_sought_in_front_of_a_near_person(size, is_searched):
    found = regions.for_small_faces(mask(np.s_[35:45, 37:43]), [CropBox(40 + 15j, size)], 1)
    assert covered(found).any() == is_searched


@pytest.mark.parametrize("grid", [(1, 1), (60, 80), (107, 60), (270, 480)])
def test_the_parts_of_the_whole_picture_hold_every_small_face(grid):
    coarse, *bands = regions.whole_picture(*grid)
    assert covered([coarse], grid).all()
    for left in range(grid[1]):
        right = min(left + 2 * regions.BLOCKS_PER_FACE, grid[1])
        assert any(covered([band], grid)[:, left:right].all() for band in bands)

import cv2
import numpy as np
import pytest
from scenes import EMPTY, STERN, play

from fer_ros import Recognizer
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.changes import FULL_SECONDS, Changes

ROOM = cv2.resize(cv2.cvtColor(STERN, cv2.COLOR_BGR2GRAY), (320, 240))


def searched(later, now=0.8):
    changes, mask = Changes(), np.zeros(ROOM.shape, bool)
    changes.window(ROOM, 0.0)
    mask[changes.window(later, now)] = True
    return mask


def test_noise_and_a_dimmed_lamp_are_not_worth_a_search_until_the_full_one_is_due():
    noisy = (
        (0.95 * ROOM + np.random.default_rng(0).normal(0, 1.5, ROOM.shape)).clip(0).astype(np.uint8)
    )
    assert not searched(noisy).any()
    assert searched(noisy, FULL_SECONDS).all()


def test_the_surroundings_of_a_small_change_are_searched():
    later = ROOM.copy()
    later[200:212, 20:32] //= 2
    mask = searched(later)
    assert mask[190:222, 10:42].all()
    assert mask.mean() < 0.1


@pytest.mark.parametrize("light", [1, 0.2])
@pytest.mark.parametrize(("x", "y", "size"), [(40, 40, 34), (600, 420, 40), (320, 240, 220)])
def test_a_newcomer_between_two_full_searches_is_found_as_soon_as_by_one(x, y, size, light):
    empty, entered = (
        (light * picture).astype(np.uint8)
        for picture in (EMPTY, compose([Figure("collins", x, y, size)]))
    )
    seen = play(Recognizer(), lambda now: entered if now > 1.25 else empty, 1.6)
    assert len(seen[-1].faces) == 1

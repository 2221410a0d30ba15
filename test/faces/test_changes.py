import cv2
import numpy as np
import pytest
from scenes import EMPTY, PAIR, SECOND, STERN, play

from fer_ros import Recognizer, Settings
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.changes import Changes

ROOM = cv2.cvtColor(STERN, cv2.COLOR_BGR2GRAY)
HOPPER = Figure("hopper", 150, 200, 90)


def changed(later):
    """A mask of blocks of 8 pixels."""
    changes = Changes()
    changes.update(ROOM, 8, 0.0)
    changes.update(later, 8, 1.0)
    return changes.changed_seconds == 1


def test_noise_and_a_dimmed_lamp_are_no_change():
    noisy = 0.95 * ROOM + np.random.default_rng(0).normal(0, 3, ROOM.shape)
    assert not changed(noisy.clip(0).astype(np.uint8)).any()


def test_a_small_change_is_found_in_its_place():
    later = ROOM.copy()
    later[400:424, 40:64] //= 2
    mask = changed(later)
    assert mask[50:53, 5:8].all()
    assert mask.mean() < 0.02


def test_a_face_that_no_change_gave_away_is_found_within_two_seconds():
    recognizer = Recognizer(Settings(ignore_regions=[0, 0, 640, 480]))
    assert not play(recognizer, STERN, 1.3)[-1].faces
    recognizer.configure(Settings())
    assert play(recognizer, STERN, 2.15, start=1.3)[-1].faces


@pytest.mark.parametrize("x", range(190, 460, 22))
def test_a_small_face_is_found_also_where_two_bands_of_the_search_meet(x):
    entered = compose([Figure("collins", x, 240, 44)])
    assert play(Recognizer(), lambda now: entered if now > 1.25 else EMPTY, 1.5)[-1].faces


@pytest.mark.parametrize("light", [1, 0.2])
@pytest.mark.parametrize(("x", "y", "size"), [(40, 40, 34), (600, 420, 40), (320, 240, 220)])
def test_a_newcomer_between_two_full_searches_is_found_as_soon_as_by_one(x, y, size, light):
    empty, entered = (
        (light * picture).astype(np.uint8)
        for picture in (EMPTY, compose([Figure("collins", x, y, size)]))
    )
    seen = play(Recognizer(), lambda now: entered if now > 1.25 else empty, 1.6)
    assert len(seen[-1].faces) == 1


@pytest.mark.parametrize("arrival", [1.01, 1.05, 1.11, 1.15, 1.19])
def test_a_newcomer_does_not_wait_for_the_search_of_a_flicker_above_them(arrival):
    def scene(now):
        picture = compose([Figure("collins", 100, 400, 40)] if now > arrival else [])
        picture[10:50, 80:120] = 255 * (round(now * 30) % 7 > 3)
        return picture

    assert play(Recognizer(), scene, arrival + 0.28)[-1].faces


@pytest.mark.parametrize("rate", [21, 25, 30, 60])
@pytest.mark.parametrize("x", [60, 240, 400, 580])
def test_no_part_of_a_picture_that_is_all_change_is_left_waiting(rate, x):
    """As before a screen, or in rain."""
    random = np.random.default_rng(0)

    def scene(now):
        picture = compose([Figure("collins", x, 240, 44)] if now > 2.25 else [])
        noise = random.integers(0, 60, (30, 40, 1), np.uint8).repeat(16, 0).repeat(16, 1)
        noise[190:290, x - 40 : x + 40] = 0
        return cv2.subtract(picture, noise.repeat(3, 2))

    assert play(Recognizer(), scene, 2.25 + 0.32, rate)[-1].faces


def test_a_doubtful_proposal_is_checked_though_every_frame_is_busy(monkeypatch):
    monkeypatch.setattr("fer_ros.faces.search.LIKELY_LOGIT", np.inf)
    monkeypatch.setattr("fer_ros.faces.track.READ_SECONDS", 0)
    seen = play(Recognizer(), lambda now: PAIR if now > 1.25 else [HOPPER], 1.55)
    assert len(seen[-1].faces) == 2


def test_a_large_newcomer_does_not_wait_for_the_search_for_small_ones():
    assert (
        len(play(Recognizer(), lambda now: PAIR if now > 1.25 else [HOPPER], 1.47)[-1].faces) == 2
    )


def test_frames_that_share_their_stamps_are_searched_too():
    recognizer = Recognizer()
    for index in range(120):
        picture = compose([HOPPER] if index > 100 else [])
        picture[:100, 300:] = 40 * (index // 2 % 5)
        seen = recognizer.process(picture, index // 2 * SECOND // 30)
    assert seen.faces

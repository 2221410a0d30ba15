"""A robot that turns its head, in a room with something on its walls."""

import functools

import cv2
import numpy as np
import pytest
from scenes import centre, play

from fer_ros import Recognizer, Settings
from fer_ros.demo.scene import Figure, compose
from fer_ros.temporal.addressee import PASSING_SPEED

RATES = pytest.mark.parametrize("rate", [10, 30, 60])
WIDE, FOCAL = (1600, 600), 554  # the view is 60 degrees across
GROUP = Figure("hopper", 580, 260, 60), Figure("collins", 740, 280, 70)


@functools.cache
def wall():
    random = np.random.default_rng(0)
    picture = compose([], *WIDE)
    for x, y, width, height in random.integers(0, [*WIDE, 90, 90], (260, 4)).tolist():
        colour = random.integers(70, 220, 3).tolist()
        cv2.rectangle(picture, (x, y), (x + 20 + width, y + 20 + height), colour, -1)
    return picture


@functools.lru_cache(maxsize=1)
def room(figures):
    people = compose(figures, *WIDE)
    return np.where((people != compose([], *WIDE)).any(2, keepdims=True), people, wall())


@functools.lru_cache(maxsize=1)
def view(figures, degrees, zoom=1.0):
    """Through a camera that has turned to the right, with the perspective of a real one."""
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
    ahead = np.array([[FOCAL, 0, WIDE[0] / 2], [0, FOCAL, WIDE[1] / 2], [0, 0, 1]])
    camera = np.array([[FOCAL * zoom, 0, 320], [0, FOCAL * zoom, 240], [0, 0, 1]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    matrix = ahead @ turn @ np.linalg.inv(camera)
    return cv2.warpPerspective(room(figures), matrix, (640, 480), None, flags, cv2.BORDER_REFLECT)


def glance(away_seconds, turn_seconds=1.0, later=GROUP):
    """The camera turns by 30 degrees after a second, and back after `away_seconds` there."""
    times = np.cumsum([1, turn_seconds, away_seconds, turn_seconds])
    return lambda t: view(GROUP if t < times[1] else later, np.interp(t, times, [0, 30, 30, 0]))


def visits(seen):
    return [(e.kind, e.face.id) for each in seen for e in each.events if e.kind != "changed"]


def ids_from_the_left(seen):
    return [face.id for face in sorted(seen.faces, key=lambda face: face.box.x)]


@RATES
@pytest.mark.parametrize("turn_seconds", [0.01, 0.3, 1.5])
def test_a_pan_away_and_back_greets_each_person_once(rate, turn_seconds):
    seen = play(Recognizer(), glance(3, turn_seconds), 4.6 + 2 * turn_seconds, rate)
    assert seen[round((2.5 + turn_seconds) * rate)].faces == []
    assert visits(seen) == [("appeared", 1), ("appeared", 2)]
    assert ids_from_the_left(seen[-1]) == ids_from_the_left(seen[0])


@pytest.mark.parametrize(("setting", "appearances"), [(10, 2), (5, 4)])
def test_a_visit_waits_for_the_camera_as_long_as_it_is_set_to(setting, appearances):
    seen = play(Recognizer(Settings(out_of_view_seconds=setting)), glance(8), 11.6, 10)
    assert [kind for kind, _ in visits(seen)].count("appeared") == appearances
    assert len(seen[-1].faces) == 2


def test_someone_who_went_while_the_camera_was_away_leaves_after_it_is_back():
    seen = play(Recognizer(), glance(3, later=GROUP[1:]), 11, 10)
    gone, stayed = ids_from_the_left(seen[0])
    assert visits(seen[:70])[2:] == []
    assert visits(seen[70:]) == [("left", gone)]
    assert ids_from_the_left(seen[-1]) == [stayed]


def test_whoever_the_pan_brings_into_view_is_found_and_is_new():
    other = Figure("hopper", 1300, 280, 90)
    seen = play(Recognizer(), lambda t: view((*GROUP, other), np.interp(t, [1, 2], [0, 30])), 1.9)
    assert visits(seen) == [("appeared", 1), ("appeared", 2), ("appeared", 3)]
    assert centre(seen[-1].faces[0])[0] > 320


@RATES
def test_someone_who_stands_becomes_the_addressee_while_the_camera_turns(rate):
    standing = (Figure("collins", 800, 260, 50),)
    seen = play(Recognizer(), lambda t: view(standing, 22 * t - 20), 1.6, rate)
    speed = (centre(seen[-1].faces[0]) - centre(seen[0].faces[0]))[0] / 1.6
    assert abs(speed) > 1.2 * PASSING_SPEED * seen[-1].faces[0].size
    assert seen[-1].addressee is not None


def test_a_passer_by_whom_the_camera_follows_is_still_passing():
    def following(t):
        degrees = 22 * t - 20
        x = 800 + FOCAL * np.tan(np.radians(degrees))
        return view((Figure("collins", x, 260, 50),), degrees)

    seen = play(Recognizer(), following, 1.8, 10)
    assert all(each.faces for each in seen)
    assert not any(each.addressee for each in seen)


@pytest.mark.parametrize("rate", [10, 30])
def test_two_near_people_who_hide_most_of_the_room_are_greeted_once(rate):
    near = Figure("hopper", 680, 200, 110), Figure("collins", 922, 200, 110)
    angles = [1, 1.8, 4.8, 5.6], [0, 30, 30, 0]
    seen = play(Recognizer(), lambda t: view(near, np.interp(t, *angles)), 6.2, rate)
    assert len(seen[3 * rate].faces) == 1
    assert visits(seen) == [("appeared", 1), ("appeared", 2)]


@pytest.mark.parametrize("rate", [10, 30])
def test_two_who_walk_past_a_blank_wall_together_are_no_turn_of_the_camera(rate):
    def pair(t):
        return [Figure("hopper", 260 * t - 200, 150, 70), Figure("collins", 260 * t + 40, 150, 70)]

    seen = play(Recognizer(), pair, 3, rate)
    assert max(len(each.faces) for each in seen) == 2
    assert not any(each.addressee for each in seen)

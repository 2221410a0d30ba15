import cv2
import numpy as np
import pytest
from scenes import EMPTY, PAIR, SECOND, SMILING, STERN, centre, in_turn, play

from fer_ros import Recognizer, Settings
from fer_ros.demo import scene
from fer_ros.demo.scene import Figure, compose
from fer_ros.faces.face_network import FaceNetwork
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.network import embedded
from fer_ros.labels import LABELS
from fer_ros.methods import load_classifier


def test_a_photo_gives_every_face_with_the_largest_first():
    collins, hopper = Recognizer().process_still(PAIR).faces
    assert (collins.expression, hopper.likeliest) == ("happy", "neutral")
    assert centre(collins) == pytest.approx([450, 200], abs=20)
    assert centre(hopper) == pytest.approx([150, 200], abs=15)
    assert collins.landmarks.shape == (68, 2)
    assert tuple(collins.probabilities) == LABELS
    assert sum(collins.probabilities.values()) == pytest.approx(1)


def test_the_demo_scene_tells_its_story():
    recognizer = Recognizer()
    seen = [recognizer.process(frame, stamp_ns) for stamp_ns, frame in scene.frames()]
    words = [word for word in in_turn(each.expression for each in seen) if word != "unknown"]
    assert words == ["nobody", "neutral", "happy", "nobody"]
    assert {face.id for each in seen for face in each.faces} == {1, 2}


def test_an_empty_room_is_nobody_and_a_dark_one_is_unknown():
    assert Recognizer().process(EMPTY, 0).expression == "nobody"
    dark = Recognizer().process(EMPTY // 16, 0)
    assert (dark.faces, dark.expression, dark.reason) == ([], "unknown", "too_dark")


def test_grey_and_colour_give_the_same_values():
    grey = cv2.cvtColor(PAIR, cv2.COLOR_BGR2GRAY)
    one, other = (play(Recognizer(), image, 0.3)[-1].faces for image in (PAIR, grey))
    assert [f.probabilities for f in one] == [f.probabilities for f in other]


def test_a_photo_neither_reads_nor_changes_the_stream():
    plain, disturbed = Recognizer(), Recognizer()
    for index in range(15):
        assert disturbed.process_still(STERN).faces[0].likeliest == "neutral"
        one, other = (r.process(SMILING, index * SECOND // 30) for r in (plain, disturbed))
        assert (one.expression, one.faces[0].box) == (other.expression, other.faces[0].box)


def test_both_runtimes_agree():
    pytest.importorskip("onnxruntime")
    one, other = (
        Recognizer(Settings(runtime=r)).process_still(PAIR) for r in ("onnxruntime", "opencv")
    )
    for a, b in zip(one.faces, other.faces, strict=True):
        assert [*a.box] == pytest.approx([*b.box], abs=1.5)
        assert a.likeliest == b.likeliest
    # On one crop: a face between two labels moves further than this with a third of a pixel.
    places = [face.crop_box for face in FaceFinder(Settings()).search_still(PAIR)]
    rows = [
        load_classifier(Settings()).probabilities(
            PAIR, FaceNetwork(embedded("face", r), r).read(PAIR, places)
        )
        for r in ("onnxruntime", "opencv")
    ]
    np.testing.assert_allclose(*rows, atol=0.03)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_camera_gives_results_in_its_own_pixels(rotation):
    turned = np.ascontiguousarray(np.rot90(PAIR, rotation // 90))
    [face, _] = play(Recognizer(Settings(rotation=rotation)), turned, 0.5)[-1].faces
    expected = {90: (200, 190), 180: (190, 280), 270: (280, 450)}[rotation]
    assert face.expression == "happy"
    assert centre(face) == pytest.approx(expected, abs=20)


@pytest.mark.parametrize(
    ("figure", "width", "height"),
    [
        (Figure("collins", 40, 200, 130), 640, 480),
        (Figure("collins", 320, 240, 440), 640, 480),
        (Figure("collins", 50, 50, 100), 100, 100),
        (Figure("collins", 24, 24, 46), 48, 48),
        (Figure("collins", 900, 300, 80), 1920, 1080),
    ],
    ids=["over the edge", "filling the frame", "tight", "tiny", "far in 1080p"],
)
def test_awkward_framings_are_found(figure, width, height):
    [face] = Recognizer().process_still(compose([figure], width, height)).faces
    x, y, across, down = face.box
    assert face.likeliest == "happy"
    assert 0 <= x < x + across <= width
    assert 0 <= y < y + down <= height


def test_sixteen_faces_are_found_and_max_faces_keeps_the_largest():
    crowd = [
        Figure("collins", 100 + 200 * (n % 4), 100 + 240 * (n // 4), 50 + 2 * n) for n in range(16)
    ]
    image = compose(crowd, 800, 1000)
    assert len(Recognizer().process(image, 0).faces) == 16
    kept = play(Recognizer(Settings(max_faces=4)), image, 0.5)[-1].faces
    assert len(kept) == 4
    assert all(centre(face)[1] > 500 for face in kept)


def test_of_eleven_faces_in_a_photo_max_faces_keeps_the_largest():
    small = [Figure("collins", 80 + 150 * (n % 5), 80 + 190 * (n // 5), 55) for n in range(10)]
    image = compose([*small, Figure("hopper", 400, 620, 150)], 800, 900)
    image[440:] = cv2.GaussianBlur(image, None, 4)[440:]
    [face] = Recognizer(Settings(max_faces=1)).process_still(image).faces
    assert centre(face)[1] > 500


def test_a_near_blurred_face_below_a_farther_one_is_reported():
    image = compose([Figure("hopper", 320, 90, 70), Figure("collins", 320, 340, 150)])
    image[200:] = cv2.GaussianBlur(image, None, 9)[200:]
    assert len(Recognizer().process_still(image).faces) == 2
    assert len(play(Recognizer(), image, 0.5)[-1].faces) == 2


def test_min_face_size_sets_the_range_and_regions_are_ignored():
    [near] = Recognizer(Settings(min_face_size=125)).process(PAIR, 0).faces
    [rest] = Recognizer(Settings(ignore_regions=[300, 0, 340, 480])).process(PAIR, 0).faces
    assert centre(near)[0] > 300 > centre(rest)[0]


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3, 3), (17, 13)])
def test_odd_sizes_are_empty_rooms(shape):
    image = np.full(shape, 128, np.uint8)
    assert Recognizer().process(image, 0).faces == Recognizer().process_still(image).faces == []


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "NumPy array"),
        (EMPTY.astype(float), "float64"),
        (np.zeros((9, 9, 4), np.uint8), r"\(9, 9, 4\)"),
        (np.zeros((0, 9), np.uint8), "empty"),
    ],
)
def test_a_bad_image_is_named(image, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Recognizer().process(image, 0)


def test_tracks_survive_a_small_step_back_in_time_and_end_at_a_real_jump():
    recognizer = Recognizer()
    play(recognizer, SMILING, 1, start=10)
    assert recognizer.process(SMILING, round(10.9 * SECOND)).events == []
    events = recognizer.process(SMILING, 0).events
    assert [(e.kind, e.face.id) for e in events[:2]] == [("left", 1), ("appeared", 2)]


def test_a_refused_change_of_settings_keeps_the_old_ones_and_the_tracks():
    recognizer = Recognizer()
    play(recognizer, SMILING, 1)
    with pytest.raises(ValueError, match=r"missing\.fer"):
        recognizer.configure(Settings(model="missing.fer"))
    seen = recognizer.process(SMILING, SECOND)
    assert (recognizer.settings.model, seen.expression, seen.faces[0].id) == ("", "happy", 1)

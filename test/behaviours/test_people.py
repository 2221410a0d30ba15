"""The leaves on /fer/faces and /fer/actions, given real messages at set times."""

import math

import pytest
from graph import PATIENCE_SECONDS
from leaves import STEP_SECONDS, Clock, Probe, detection, detections, tick
from py_trees.blackboard import Blackboard
from py_trees.common import Status

from fer_ros.behaviours import (
    FaceEvent,
    IsAttentive,
    IsExpression,
    IsSpeaking,
    LocateFace,
    NextEvent,
    NextVisitor,
    ShowsAction,
    WaitForExpression,
    WatchReaction,
)

vision = pytest.importorskip("vision_msgs.msg")
TOPICS = {
    "faces": "Detection2DArray",
    "actions": "Detection2DArray",
    "addressee": "Detection2D",
    "events": "Detection2D",
}


class Stage:
    """Publishes as the node does, and waits until the leaves have heard."""

    def __init__(self, graph, monkeypatch):
        self.graph, self.clock = graph, Clock(monkeypatch)
        self._publishers = {
            topic: graph.node.create_publisher(getattr(vision, kind), f"fer/{topic}", 10)
            for topic, kind in TOPICS.items()
        }

    def set_up(self, *leaves):
        for leaf in leaves:
            leaf.setup(node=self.graph.node)
        self._probe = Probe(self.graph.node, **TOPICS)
        self.graph.until(lambda: all(p.get_subscription_count() for p in self._publishers.values()))
        return leaves if len(leaves) > 1 else leaves[0]

    def send(self, topic, message):
        self._publishers[topic].publish(message)
        self._probe.heard[topic].get(timeout=PATIENCE_SECONDS)

    def play(self, seconds, topic="faces", /, **faces):
        for _ in range(round(seconds / STEP_SECONDS)):
            self.send(topic, detections(**faces))
            self.clock.now += STEP_SECONDS

    def address(self, face_id):
        self.send("addressee", detection(face_id, "neutral"))


@pytest.fixture
def stage(graph, monkeypatch):
    Blackboard.clear()
    return Stage(graph, monkeypatch)


def handed(leaf, key="fer_visitor"):
    ids = []
    while tick(leaf) == "SUCCESS":
        ids.append(Blackboard.get(key).face_id)
        assert len(ids) < 10, "it never stops"
    assert not Blackboard.exists(key)
    return ids


def test_each_visitor_is_handed_over_once_in_order_of_arrival(stage):
    leaf = stage.set_up(NextVisitor())
    stage.play(0.1, b="happy")
    stage.play(0.1, a="sad", b="happy")
    assert handed(leaf) == ["b", "a"]
    stage.play(1.5)
    stage.play(0.1, c="unknown", a="sad", b="happy")
    assert handed(leaf) == ["c"]


def test_someone_who_stays_for_hours_is_not_handed_over_again(stage):
    leaf, ids = stage.set_up(NextVisitor()), []
    for _ in range(20):
        stage.play(0.1, a="sad")
        ids += handed(leaf)
        stage.clock.now += 500
    assert ids == ["a"]


def test_a_visitor_waits_while_out_of_view_and_a_passer_by_is_left_out(stage):
    leaf = stage.set_up(NextVisitor(hold_seconds=0.45))
    stage.play(0.3, a="sad", passing="unknown")
    assert handed(leaf) == []
    stage.play(0.5, a="sad")
    stage.clock.now += 2
    assert handed(leaf) == []
    stage.play(0.6, a="sad")
    assert handed(leaf) == ["a"]


def test_a_visitor_can_be_asked_for(stage):
    leaf = stage.set_up(NextVisitor(face_key="who"))
    stage.play(0.1, a="sad", b="happy")
    assert handed(leaf) == []
    Blackboard.set("who", "b")
    assert handed(leaf) == ["b"]


def test_the_addressee_is_located_and_never_a_bystander(stage):
    leaf, other = stage.set_up(LocateFace(), LocateFace(face_id="b", key="other"))
    above_left = detection("a", "happy", (-1.0, -math.sqrt(2), 1.0))
    stage.send("faces", vision.Detection2DArray(detections=[detection("b", "sad"), above_left]))
    assert (tick(leaf), tick(other), Blackboard.get("other").word) == ("FAILURE", "SUCCESS", "sad")
    stage.address("a")
    assert tick(leaf) == "SUCCESS"
    person = Blackboard.get("fer_face")
    assert (person.face_id, person.word, person.position.point.x) == ("a", "happy", -1.0)
    assert person.position.header.frame_id == "optical"
    assert (person.yaw_radians, person.pitch_radians) == pytest.approx((math.pi / 4, -math.pi / 4))
    stage.play(0.5, b="sad")
    assert tick(leaf) == "FAILURE"
    assert not Blackboard.exists("fer_face")


def test_attention_speech_and_actions_are_those_of_the_face_that_is_meant(stage):
    leaves = stage.set_up(
        IsAttentive(),
        IsSpeaking(),
        ShowsAction("smile"),
        ShowsAction("smile", at_least=0.2),
        IsSpeaking(face_id="b"),
    )
    a = {"attentive": 1, "speaking": 0, "smile": 0.3}
    stage.play(0.1, "actions", b={"attentive": 0, "speaking": 1, "smile": 0.9}, a=a)
    assert [tick(leaf) == "SUCCESS" for leaf in leaves] == [0, 0, 0, 0, 1]
    stage.address("a")
    assert [tick(leaf) == "SUCCESS" for leaf in leaves] == [1, 0, 0, 1, 1]
    stage.address("b")
    assert [tick(leaf) == "SUCCESS" for leaf in leaves] == [0, 1, 1, 1, 1]
    stage.clock.now += 2
    assert [tick(leaf) == "SUCCESS" for leaf in leaves] == [0, 0, 0, 0, 0]


def test_a_glance_away_is_forgiven_for_the_grace_time(stage):
    leaf = stage.set_up(IsAttentive(face_id="a", hold_seconds=0.15, grace_seconds=0.55))
    for seconds, attentive, status in (
        (0.1, 1, "FAILURE"),
        (0.1, 0, "FAILURE"),
        (0.3, 1, "SUCCESS"),
        (0.5, 0, "SUCCESS"),
        (0.1, 1, "SUCCESS"),
        (0.6, 0, "FAILURE"),
    ):
        stage.play(seconds, "actions", a={"attentive": attentive})
        assert tick(leaf) == status, (seconds, attentive)


def test_the_blackboard_may_hold_an_id_or_anything_with_one(stage):
    leaf, waiting = stage.set_up(
        IsExpression("happy", face_key="who"), WaitForExpression("sad", face_key="who")
    )
    stage.play(0.1, a="happy")
    assert (tick(leaf), tick(waiting), leaf.feedback_message) == (
        "FAILURE",
        "FAILURE",
        "no face id",
    )
    for value, status in ("a", "SUCCESS"), (None, "FAILURE"), (FaceEvent("", "a", None), "SUCCESS"):
        Blackboard.set("who", value)
        assert tick(leaf) == status
    Blackboard.set("who", 3)
    with pytest.raises(TypeError, match="who holds 3"):
        tick(leaf)


def test_the_events_of_other_faces_wait_their_turn(stage):
    leaf = stage.set_up(NextEvent(face_key="who"))
    for face_id in "aba":
        stage.send("events", detection(face_id, "happy"))
    for face_id, expected in ("b", ["b"]), ("a", ["a", "a"]):
        Blackboard.set("who", face_id)
        assert handed(leaf, "fer_event") == expected


@pytest.mark.parametrize(
    ("before", "during", "word"),
    [
        ("neutral*10", "neutral*10 happy*5 neutral*5", "happy"),
        ("happy*10", "happy*20", "unchanged"),
        ("neutral*8 happy*2", "happy*20", "unchanged"),
        ("happy*7 neutral*3", "happy*20", "unchanged"),
        ("happy*10", "happy*5 neutral*15", "neutral"),
        ("sad*10", "neutral*15 happy*5", "happy"),
        ("neutral*10", "surprised*5 happy*15", "happy"),
        ("neutral*10", "neutral*18 happy*2", "unchanged"),
        ("neutral*10", "happy*5 unknown*15", "happy"),
        ("neutral*10", "neutral*5 unknown*15", None),
        ("neutral*10", "neutral*5", None),
        ("unknown*10", "happy*20", None),
    ],
)
def test_a_reaction_is_a_change_from_just_before(stage, before, during, word):
    def play(script):
        for part in script.split():
            label, frames = part.split("*")
            stage.play(int(frames) * STEP_SECONDS, a=label, bystander="angry")

    leaf = stage.set_up(WatchReaction(seconds=2, face_id="a"))
    play(f"angry*3 {before}")
    status = tick(leaf)
    play(during)
    stage.clock.now += 5
    if status == "RUNNING":
        status = tick(leaf)
    assert status == ("SUCCESS" if word else "FAILURE")
    assert (
        Blackboard.get("fer_reaction").word if Blackboard.exists("fer_reaction") else None
    ) == word


def test_a_watch_keeps_to_its_own_time_and_its_first_face(stage):
    leaf = stage.set_up(WatchReaction(seconds=1))

    def play(seconds, word, smile):
        for _ in range(round(seconds / STEP_SECONDS)):
            stage.send("actions", detections(a={"smile": smile}))
            stage.play(STEP_SECONDS, a=word, b="sad")

    play(1, "neutral", 0.1)
    stage.address("a")
    assert tick(leaf) == "RUNNING"
    play(0.7, "angry", 0.0)
    leaf.stop(Status.INVALID)
    play(1, "neutral", 0.1)
    stage.address("a")
    assert tick(leaf) == "RUNNING"
    stage.address("b")
    play(0.1, "neutral", 1.0)
    play(0.9, "neutral", 0.4)
    play(2, "happy", 0.9)
    assert tick(leaf) == "SUCCESS"
    reaction = Blackboard.get("fer_reaction")
    assert (reaction.face_id, reaction.word, reaction.before) == ("a", "unchanged", "neutral")
    assert reaction.seconds["neutral"] == pytest.approx(1.0)
    assert reaction.rises["smile"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: ShowsAction("grin"), "they are smile"),
        (lambda: ShowsAction("frown"), "give at_least"),
        (lambda: ShowsAction("smile", at_least=50), "not 50"),
        (lambda: IsAttentive(face_id="a", face_key="who"), "not both"),
        (lambda: IsAttentive(face_id=3), "text, not 3"),
        (lambda: IsExpression("sad", hold_seconds=-1), "hold_seconds must be 0 or more"),
        (lambda: IsExpression("sad", hold=1), "hold"),
        (lambda: WatchReaction(seconds=0), "seconds must be"),
    ],
)
def test_a_slip_is_refused_at_once(make, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        make()

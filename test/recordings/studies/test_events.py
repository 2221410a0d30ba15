import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from studies import DEFINITIONS, START, write_session

from fer_ros.recordings.studies.events import EventOptions, read_events
from fer_ros.recordings.studies.manifest import Entry

pytest.importorskip("rosbags")
EVENTS = [(0.1, "idle"), (0.3, "error"), (0.5, "error")]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def session(name="bag", events=EVENTS, seconds=1, **options):
    return write_session(Path(name), (), events, seconds, **options)


def on_topic(bag, topic="/robot/events", field="kind", **options):
    [events] = read_events([Entry(bag, events=topic)], EventOptions(field, **options))
    return [(round(event.time - START - 100, 3), event.name) for event in events]


@pytest.mark.parametrize(
    ("name", "storage", "compression"),
    [
        ("bag", "mcap", None),
        ("bag", "sqlite3", None),
        ("bag", "sqlite3", "message"),
        ("bag", "mcap", "file"),
        ("old.bag", "ros1", None),
    ],
)
def test_a_type_of_the_robots_own_is_read_by_the_bags_definition(name, storage, compression):
    assert on_topic(session(name, storage=storage, compression=compression)) == EVENTS


@pytest.mark.parametrize(("name", "storage"), [("a", "mcap"), ("a", "sqlite3"), ("a.bag", "ros1")])
def test_a_bag_that_was_cut_off_still_has_its_events(name, storage):
    bag = session(name, storage=storage, seconds=10)
    file = next(bag.glob("a.*")) if bag.is_dir() else bag
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    assert on_topic(file) == EVENTS


def test_a_definition_in_idl():
    from mcap.writer import Writer

    kind, body = (
        "robot_msgs/msg/Say",
        "module robot_msgs { module msg { struct Say { string text; }; }; };",
    )
    definition = f"{'=' * 80}\nIDL: {kind}\n{body}\n"
    with Path("a.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start("ros2")
        schema = writer.register_schema(kind, "ros2idl", definition.encode())
        time = (START + 101) * 10**9
        writer.add_message(
            writer.register_channel("/say", "cdr", schema), time, b"\0\1\0\0\3\0\0\0hi\0", time
        )
        writer.finish()
    assert on_topic(Path("a.mcap"), "/say", None) == [(1, "hi")]


def test_a_bag_without_definitions_takes_the_standard_ones_or_the_workspaces(monkeypatch):
    with closing(sqlite3.connect(session(storage="sqlite3") / "bag.db3")) as database, database:
        database.execute("DELETE FROM message_definitions")
    assert on_topic(Path("bag"), "robot/said", None) == EVENTS
    with pytest.raises(ValueError, match="robot_msgs/msg/Event; source the workspace"):
        on_topic(Path("bag"))
    Path("install/share/robot_msgs/msg").mkdir(parents=True)
    for name, text in DEFINITIONS.items():
        Path(f"install/share/{name}.msg").write_text(text)
    monkeypatch.setenv("AMENT_PREFIX_PATH", "/nowhere:install")
    assert on_topic(Path("bag")) == EVENTS


@pytest.mark.parametrize(
    ("topic", "field", "names"),
    [
        ("/robot/events", "level", ["4"]),
        ("/robot/events", "steps[1].name", ["b"]),
        ("/robot/events", "steps.done", ["true", "false"]),
        ("/robot/beep", None, ["/robot/beep"]),
    ],
)
def test_a_fields_value_names_the_event(topic, field, names):
    assert [name for _, name in on_topic(session(events=EVENTS[:1]), topic, field)] == names


def test_only_new_values_and_only_some_names():
    assert on_topic(session(), on_change=True) == EVENTS[:2]
    assert on_topic(Path("bag"), names=["Error"]) == EVENTS[1:]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"topic": "/robot/event"}, "no message on /robot/event; .*/robot/events"),
        ({"field": None}, "--event-field: kind, level, steps"),
        ({"field": "kinds"}, "no field kinds, only kind, level, steps$"),
        ({"field": "steps"}, "one of name, done"),
        ({"names": ["eror"]}, "no event is named 'eror'; there are idle, error"),
    ],
)
def test_a_slip_says_what_there_is(options, cause):
    with pytest.raises(ValueError, match=cause):
        on_topic(session(), **options)


def test_a_bag_in_which_nothing_happened_is_pointed_out_and_kept(capsys):
    entries = [Entry(bag, events="/robot/said") for bag in (session("calm", ()), session())]
    assert [*map(len, read_events(entries, EventOptions()))] == [0, 3]
    assert "calm: it has no events" in capsys.readouterr().err


def in_table(text, field=None):
    Path("e.csv").write_text(text)
    entries = [Entry(Path(f"bags/{who}"), participant=who, events=Path("e.csv")) for who in "ab"]
    return [[event[:2] for event in events] for events in read_events(entries, EventOptions(field))]


@pytest.mark.parametrize(
    "text",
    [
        "time,event,participant\n1.5,joke,\n62,joke,b\n",
        "\ufeffJokes\r\n\r\nSubject;Name;Time (s)\r\nB;joke;1:02\r\n;Joke;1,5\r\n",
        "time_ms,event,recording\n1500,joke,a\n1500,joke,bags/b\n62000,joke,./bags/b/\n",
    ],
    ids=range(3),
)
def test_a_table_as_people_save_it_gives_each_recording_its_events(text):
    assert in_table(text) == [[("joke", 1.5)], [("joke", 1.5), ("joke", 62)]]


def test_a_tables_slips_are_named(capsys):
    with pytest.raises(ValueError, match="line 3: 'soon' is not a time"):
        in_table("time,event\n1,joke\nsoon,joke\n")
    with pytest.raises(ValueError, match="needs a heading"):
        in_table("1,joke\n")
    in_table("time,kind,participant\n1,joke,a\n2,joke,c\n", "kind")
    assert "about none of the recordings (lines 3)" in capsys.readouterr().err


def test_each_recording_may_have_its_own_table_and_an_empty_one():
    for name, rows in ("a", "1,Joke\n"), ("b", ""), ("c", "2,joke.\n"):
        Path(f"{name}.csv").write_text(f"time,event\n{rows}")
    found = read_events([Entry(Path(n), events=Path(f"{n}.csv")) for n in "abc"], EventOptions())
    assert [[event.name for event in events] for events in found] == [["Joke"], [], ["Joke"]]

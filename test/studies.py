"""A study's recordings: tiny bags with a robot's events, and moments with known values."""

import numpy as np
from scenes import SECOND

from fer_ros.demo.scene import Figure, compose
from fer_ros.frames.cdr import Stamped
from fer_ros.labels import ACTIONS, NO_CAMERA, NOBODY
from fer_ros.observation import Box, Face, Observation, Pose
from fer_ros.recordings.recording import Shot
from fer_ros.recordings.replay import Moment

START = 1_700_000_000
EVENT = "robot_msgs/msg/Event"
DEFINITIONS = {
    "robot_msgs/msg/Step": "string name\nbool done",
    EVENT: "uint8 FATAL=3\nstring kind\nuint8 level\nrobot_msgs/Step[] steps",
}


def write_session(path, smiles=(), events=(), seconds=5, storage="mcap", compression=None):
    """Hopper at 5 Hz, with Collins in her place during each of `smiles`. Events are (seconds, kind).

    The recorder's clock is 100 s ahead of the camera's.
    """
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    old = storage == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if old else Stores.ROS2_JAZZY)
    for name, text in DEFINITIONS.items():
        store.register(get_types_from_msg(text, name))
    types, image = store.types, "sensor_msgs/msg/Image"
    faces = [compose([Figure(name, 80, 60, 56)], 160, 120) for name in ("hopper", "collins")]
    messages = []
    for index in range(round(5 * seconds)):
        bgr = faces[any(start <= index / 5 < end for start, end in smiles)]
        stamp = types["builtin_interfaces/msg/Time"](START + index // 5, index % 5 * SECOND // 5)
        header = types["std_msgs/msg/Header"](*([0] if old else []), stamp, "camera")
        picture = types[image](header, 120, 160, "bgr8", 0, 480, bgr.ravel())
        messages.append((index / 5, "/camera/image_raw", picture))
    for time, kind in events:
        steps = [types["robot_msgs/msg/Step"](name, name == "a") for name in "ab"]
        messages.append((time, "/robot/events", types[EVENT](kind, len(kind), steps)))
        messages.append((time, "/robot/said", types["std_msgs/msg/String"](kind)))
        if not old:
            messages.append((time, "/robot/beep", types["std_msgs/msg/Empty"](0)))
    if old:
        writer = rosbag1.Writer(path)
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
    if compression:
        mode = rosbag2.CompressionMode[compression.upper()]
        writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    serialize, connections = store.serialize_ros1 if old else store.serialize_cdr, {}
    with writer:
        for time, topic, message in sorted(messages, key=lambda each: each[0]):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            recorded_ns = (START + 100) * SECOND + round(time * SECOND)
            writer.write(connections[topic], recorded_ns, serialize(message, kind))
    return path


def moment(seconds, word, smile=0.0, labels=("neutral", "happy"), reason="", first=START, **states):
    """The last label's probability equals `smile`."""
    faces = []
    if word not in (NOBODY, NO_CAMERA):
        probabilities = dict(zip(labels, (1 - smile, smile), strict=True))
        view = Box(0, 0, 50, 50), 1.0, np.zeros((68, 2)), Pose(0, 0, 0), 50.0, probabilities
        actions = dict.fromkeys(ACTIONS, 0.0) | {"smile": smile}
        states = {"speaking": False, "attentive": False} | states
        faces = [Face(1, *view, word, 1.0, reason, actions, **states)]
    stamp_ns = round((first + seconds) * SECOND)
    shot = Shot(Stamped(stamp_ns, "camera", None), stamp_ns + 100 * SECOND, "bag")
    seen = Observation(stamp_ns, faces, [], next(iter(faces), None), word)
    return Moment(shot, (120, 160), seconds, seen, word != NO_CAMERA)


def measured(moments, events=(), window=None, labels=("neutral", "happy"), remarks=None):
    from fer_ros.methods import Classifier
    from fer_ros.recordings.studies.events import Window
    from fer_ros.recordings.studies.measures import Measurer

    measurer = Measurer(Classifier(None, labels, "made up", ""), None)
    for each in moments:
        measurer.add(each)
    return measurer.result(events, window or Window(1, 2), [] if remarks is None else remarks)

import contextlib
import shutil
import sqlite3

import numpy as np
import pytest
from scenes import small_film, write_bag

from fer_ros.messages.definitions import DEFINITIONS
from fer_ros.recordings.sources import open_recording

pytest.importorskip("rosbags")
FILM = small_film(30)
STAMPS = [stamp for stamp, _ in FILM]
HASHES = {
    "vision_msgs/Detection2DArray": "214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968",
    "hri_msgs/Expression": "411b88e0604397d44775d8ec6a4bc69398fb0dfbfe864c33a40fa99ee85f1b00",
    "hri_msgs/FacialLandmarks": "f1d6b0ba159f4d6be1632e5dfc9cb79ce5e35da73888da2a4789bd9b35112a63",
    "hri_msgs/IdsList": "7e0812d1ac945c98fd3e393568d581ad0ab567f37b24eff633eab778c1bfe62d",
    "hri_msgs/NormalizedRegionOfInterest2D": (
        "2e50c93f1ca166ee77af9a5424dc951ae4e452b740162a7f83c082d917dcaff5"
    ),
    "tf2_msgs/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
}


def read(path, topic=None):
    with contextlib.closing(open_recording(path, topic)) as recording:
        shots = [*recording.shots()]
    for shot, (_, image) in zip(shots, FILM, strict=False):
        np.testing.assert_array_equal(shot.stamped.frame.bgr(), image)
    return [shot.stamped.stamp_ns for shot in shots], " ".join(recording.remarks())


def test_our_definitions_hash_as_the_genuine_types_do():
    """A type's hash covers the types that it holds, so these six cover all."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    from fer_ros.recordings.bags.types import full_name

    store, ours = get_typestore(Stores.ROS2_JAZZY), {}
    for name, lines in DEFINITIONS.items():
        ours |= get_types_from_msg("\n".join(lines), full_name(name))
    store.register(ours)
    assert {name: store.hash_rihs01(full_name(name))[7:] for name in HASHES} == HASHES


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *(("sqlite3", mode) for mode in (None, "file", "message")),
        *(("mcap", mode) for mode in (None, "file", "storage")),
        *(("ros1", mode) for mode in (None, "bz2", "lz4")),
    ],
)
def test_every_storage_gives_the_same_frames(tmp_path, storage, compression):
    bag = write_bag(
        tmp_path / ("a.bag" if storage == "ros1" else "a"), FILM, ["/image"], storage, compression
    )
    assert read(bag.rename(tmp_path / f"50% #1 {bag.name}")) == (STAMPS, "")


def test_a_split_bag_without_metadata_is_read_in_order(tmp_path):
    (tmp_path / "run").mkdir()
    for part in range(15):
        bag = write_bag(tmp_path / f"p{part}", FILM[2 * part : 2 * part + 2])
        next(bag.glob("*.db3")).rename(tmp_path / f"run/run_{part}.db3")
    assert read(tmp_path / "run") == (STAMPS, "")


@pytest.mark.parametrize("storage", ["sqlite3", "mcap", "ros1"])
def test_a_bag_cut_off_by_a_power_loss_gives_what_is_there_and_says_so(tmp_path, storage):
    bag = write_bag(tmp_path / ("a.bag" if storage == "ros1" else "a"), FILM, storage=storage)
    file = bag if bag.is_file() else next(bag.glob("a.*"))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    stamps, remarks = read(bag)
    assert 14 <= len(stamps) < 30
    assert stamps == STAMPS[: len(stamps)]
    assert "damaged" in remarks
    assert storage == "ros1" or f"only {len(stamps)} of the 30" in remarks


def test_messages_that_are_only_in_sqlites_log_are_read(tmp_path):
    file = next(write_bag(tmp_path / "a", FILM).glob("*.db3"))
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 20").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 20; PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        shutil.copytree(tmp_path / "a", tmp_path / "crashed")
    assert read(tmp_path / "crashed")[0] == STAMPS


def test_the_image_topic_is_found_or_the_candidates_are_listed(tmp_path):
    assert (
        read(write_bag(tmp_path / "a", FILM[:2], ["/color/image", "/depth/image"]))[0] == STAMPS[:2]
    )
    stereo = write_bag(tmp_path / "b", FILM[:2], ["/left/image", "/right/image"])
    with pytest.raises(ValueError, match=r"--topic\n  /left/image \(2 images\)\n  /right/image"):
        read(stereo)
    assert read(stereo, "right/image")[0] == STAMPS[:2]

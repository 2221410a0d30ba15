"""The one rule for outputs, through every command."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scenes import small_film, write_video

pytest.importorskip("rosbags")
COMMANDS = {
    "r.csv": "analyze v.avi --output r.csv",
    "r.jsonl": "analyze v.avi --output r.jsonl",
    "e.csv": "analyze v.avi --episodes e.csv",
    "v.mp4": "analyze v.avi --output {name}.mp4",
    "r.html": "evaluate v.avi --labels l.csv --report r.html",
    "r.scores.csv": "evaluate v.avi --labels l.csv --report r.html",
    "a.fer": "train set --output a.fer",
    "b.fer": "teach --source v.avi --labels neutral --output b.fer",
    "f.png": "reproduce shape-texture set --figure f.png --repeats 1 --folds 2 --shape-modes 4",
    "scene_labels.csv": "demo --write-bag --output .",
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch, dataset):
    monkeypatch.chdir(tmp_path)
    write_video(Path("v.avi"), small_film())
    Path("l.csv").write_text("0,1,happy\n")
    shutil.copytree(dataset / "stern", "set/sad")
    shutil.copytree(dataset / "beaming", "set/happy")


@pytest.mark.parametrize(("output", "command"), COMMANDS.items(), ids=COMMANDS)
def test_what_exists_is_replaced_only_by_force(fer, output, command):
    assert fer(*command.split(), "--force").code == 0
    with Path(output).open("ab") as file:
        file.write(b"corrected by hand")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    done = fer(*command.split())
    assert (done.code, "replace it with --force" in done.err) == (2, True)
    assert before == {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert fer(*command.split(), "--force").code == 0
    assert not Path(output).read_bytes().endswith(b"corrected by hand")


@pytest.mark.parametrize(
    "command",
    [
        "train set --output set/sad/person0/0.png",
        "reproduce shape-texture set --figure set/sad/person0/0.png",
        "teach --source v.avi --output v.avi",
        "teach --source set --output set/sad/person0/0.png",
    ],
)
def test_not_even_force_replaces_an_input(fer, command):
    assert "is an input" in fer(*command.split(), "--force").err


def test_force_replaces_a_bags_folder_but_not_one_that_holds_more(fer):
    command = "analyze", "v.avi", "--output", "bag", "--force"
    assert (fer(*command).code, fer(*command).code) == (0, 0)
    Path("bag/notes.txt").write_text("mine")
    assert "never replaced" in fer(*command).err
    assert Path("bag/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_leaves_no_draft_and_no_worker(number, code):
    shutil.copy(
        write_video(Path("a.avi"), [(n * 10**8, f) for n, (_, f) in enumerate(small_film() * 100)]),
        "b.avi",
    )
    Path("tmp").mkdir()
    command = "analyze a.avi b.avi --jobs 2 --output out/{name}.jsonl --output out/all.csv"
    process = subprocess.Popen(
        [sys.executable, "-m", "fer_ros.cli", *command.split()],
        env={**os.environ, "TMPDIR": str(Path("tmp").resolve())},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while len([*Path("out").rglob("?.jsonl")]) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(number)
    # The pipe closes only when every worker has ended too.
    assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == code
    assert [*Path("out").iterdir(), *Path("tmp").iterdir()] == []


def test_ctrl_c_while_the_workers_start_prints_nothing():
    shutil.copy(write_video(Path("a.avi"), small_film()), "b.avi")
    process = subprocess.Popen(
        [sys.executable, "-m", "fer_ros.cli", "analyze", "a.avi", "b.avi", "--jobs", "2"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )

    def a_worker_is_importing():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        return any(
            "LokyProcess" in Path(f"/proc/{child}/cmdline").read_text()
            and "numpy" in Path(f"/proc/{child}/maps").read_text()
            for child in children
        )

    while not a_worker_is_importing():
        assert process.poll() is None
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)

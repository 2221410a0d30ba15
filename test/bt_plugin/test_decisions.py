"""What can be tested of the C++ plugin without rclcpp and BehaviorTree.CPP."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import fer_ros
from fer_ros.labels import LABELS
from fer_ros.temporal import visits

PLUGIN = Path(__file__).parents[2] / "bt_plugin"
HEADER = (PLUGIN / "include/fer_bt_plugin/decisions.hpp").read_text()


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
def test_the_header_answers_the_table_of_the_python_leaves(tmp_path):
    table, runner = PLUGIN / "test/scenarios.txt", tmp_path / "run_scenarios"
    flags = ["-std=c++17", "-Wall", "-Wextra", f"-I{PLUGIN / 'include'}"]
    subprocess.run(["c++", *flags, PLUGIN / "test/run_scenarios.cpp", "-o", runner], check=True)
    done = subprocess.run([runner, table], capture_output=True, text=True)
    ticks = table.read_text().count("\ntick ")
    assert (done.stdout, done.returncode) == (f"{ticks} ticks right, 0 wrong\n", 0)


def test_the_header_has_the_nodes_labels_and_patience():
    assert tuple(re.findall(r'"(\w+)"', re.search(r"kWords = {(.*?)}", HEADER, re.S)[1])) == LABELS
    assert f"kBlinkSeconds = {visits.BLINK_SECONDS};" in HEADER
    assert f"kHiddenSeconds = {visits.HIDDEN_SECONDS};" in HEADER


def test_the_plugin_has_the_packages_version():
    assert f"<version>{fer_ros.__version__}<" in (PLUGIN / "package.xml").read_text()

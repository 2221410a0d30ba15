import re
import subprocess
import sys
from pathlib import Path

import pytest

import fer_ros
from fer_ros.installing import pip_command

ROOT = Path(__file__).parents[1]


def test_the_version_is_the_same_everywhere():
    assert f"<version>{fer_ros.__version__}<" in (ROOT / "package.xml").read_text()
    assert f'version="{fer_ros.__version__}"' in (ROOT / "setup.py").read_text()


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import fer_ros.cli", "numpy"),
        ("from fer_ros import Recognizer; Recognizer()", "sklearn scipy skimage matplotlib rclpy"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, heavy):
    listing = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not {*heavy.split()} & {*subprocess.check_output(listing, text=True).split()}


def test_the_script_that_colcon_installs_does_not_insist_on_pips_requirements(tmp_path):
    """Ubuntu 22.04's scikit-learn imports pkg_resources, which enforces `__requires__`."""
    pytest.importorskip("pkg_resources")
    (script := tmp_path / "fer").write_text(
        "__requires__ = 'a-package-that-is-missing'\n"
        "from fer_ros.cli import main\n"
        "main(['train', 'nothing', '--output', 'm.fer'])\n"
        "import pkg_resources\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "DistributionNotFound" in done.stderr) == (0, False)


def test_the_pip_command_works_where_python_is_externally_managed(tmp_path, monkeypatch):
    (tmp_path / "EXTERNALLY-MANAGED").touch()
    monkeypatch.setattr("sysconfig.get_path", lambda _: tmp_path)
    monkeypatch.setattr(sys, "prefix", sys.base_prefix)
    monkeypatch.setitem(sys.modules, "pip", None)
    assert re.fullmatch(
        r"sudo apt install python3-pip && \S+ -m pip install 'rosbags>=0.11' numpy==\S+ --user --break-system-packages",
        pip_command("rosbags>=0.11"),
    )


@pytest.mark.parametrize(("distro", "released"), [("jazzy", True), ("kilted", False)])
def test_rosdep_asks_for_hri_msgs_only_where_it_is_released(distro, released):
    package = pytest.importorskip("catkin_pkg.package").parse_package(str(ROOT))
    package.evaluate_conditions({"ROS_DISTRO": distro})
    wanted = [each.name for each in package.exec_depends if each.evaluated_condition]
    assert ("hri_msgs" in wanted, "vision_msgs" in wanted) == (released, True)

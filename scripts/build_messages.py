"""Build the message packages that the ROS wheels lack into the running virtual environment."""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy

from fer_ros.messages.definitions import DEFINITIONS

PREFIX = Path(sys.prefix)
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.20)
project({package})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)
rosidl_generate_interfaces({package} {files} DEPENDENCIES geometry_msgs std_msgs)
ament_package()
"""
MANIFEST = """\
<package format="3">
  <name>{package}</name>
  <version>0.0.0</version>
  <description>The part of {package} that fer_ros publishes</description>
  <maintainer email="nobody@example.org">fer_ros</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""


def point_wheels_at_this_python() -> None:
    """The wheels' CMake files name the interpreter and the NumPy of the machine that built them."""
    builder = r"/opt/python/cp3\d+-cp3\d+"
    for path in (PREFIX / "share").rglob("*.cmake"):
        old = path.read_text()
        new = re.sub(rf"{builder}/lib/[\w./-]*/numpy/_core/include", numpy.get_include(), old)
        new = re.sub(rf"{builder}/include/python3\.\d+", sysconfig.get_path("include"), new)
        new = re.sub(rf"{builder}/lib", str(PREFIX / "lib"), new)
        if new != old:
            path.write_text(new)


def message_files(package: str) -> dict[str, str]:
    """The text of each of the package's definitions, by its path in the package."""
    return {
        f"msg/{name.split('/')[1]}.msg": "\n".join(lines) + "\n"
        for name, lines in DEFINITIONS.items()
        if name.startswith(f"{package}/")
    }


def needs_building(package: str) -> bool:
    """Whether it is missing, or is our own build of other definitions. A genuine one is kept."""
    if importlib.util.find_spec(package) is None:
        return True
    share = PREFIX / "share" / package
    manifest = share / "package.xml"
    if not manifest.exists() or manifest.read_text() != MANIFEST.format(package=package):
        return False
    return not all(
        (share / path).exists() and (share / path).read_text() == text
        for path, text in message_files(package).items()
    )


def build(package: str, folder: Path) -> None:
    (folder / "msg").mkdir()
    files = message_files(package)
    for path, text in files.items():
        (folder / path).write_text(text)
    (folder / "CMakeLists.txt").write_text(
        CMAKE_LISTS.format(package=package, files=" ".join(files))
    )
    (folder / "package.xml").write_text(MANIFEST.format(package=package))
    environment = {**os.environ, "AMENT_PREFIX_PATH": str(PREFIX), "CMAKE_PREFIX_PATH": str(PREFIX)}
    options = [f"-DCMAKE_INSTALL_PREFIX={PREFIX}", f"-DPython3_EXECUTABLE={sys.executable}"]
    for arguments in (
        ["-B", "build", "-DBUILD_TESTING=OFF", *options],
        ["--build", "build", "--parallel", str(os.cpu_count())],
        ["--install", "build"],
    ):
        done = subprocess.run(
            ["cmake", *arguments], cwd=folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{done.stdout[-3000:]}{done.stderr[-3000:]}\nCould not build {package}.")


def main() -> None:
    if sys.prefix == sys.base_prefix:
        sys.exit("Run this with the Python of a virtual environment.")
    packages = sorted({name.split("/")[0] for name in DEFINITIONS})
    headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    if not (
        importlib.util.find_spec("rclpy")
        and shutil.which("cmake")
        and shutil.which("c++")
        and headers
    ):
        print("Without rclpy, CMake, a C++ compiler and Python's headers, some tests will skip.")
        return
    point_wheels_at_this_python()
    for package in filter(needs_building, packages):
        print(f"Building {package}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            build(package, Path(folder))


if __name__ == "__main__":
    main()

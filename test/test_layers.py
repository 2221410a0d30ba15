"""Imports point inward, with no circle between folders, and only the edge knows ROS."""

import ast
import graphlib
import importlib.util
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "labels settings settings_file observation process installing features tables",
    "faces display",
    "methods temporal frames messages",
    "recognizer behaviours",
    "recordings",
    "datasets demo",
    "training teaching",
    "evaluation ros",
    "cli",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
ROS = re.compile(r"rclpy|launch(_ros)?|ament_\w+|\w+_(msgs|interfaces)")
FILES = sorted({*ROOT.glob("fer_ros/**/*.py")} - {ROOT / "fer_ros/__init__.py"})


def imported_by(source, package):
    """Dotted names, from every form of import. Of a name made at run time, its fixed start."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and re.search(
            r"(import_module|__import__)$", ast.unparse(node.func)
        ):
            name = ast.unparse(node.args[0]).lstrip("f").strip("'").replace("{__name__}", package)
            if start := name.partition("{")[0].rstrip("."):
                yield importlib.util.resolve_name(start, package)


def imports_of(path):
    package = ".".join(path.parent.relative_to(ROOT).parts)
    return [name.split(".") for name in imported_by(path.read_text(), package)]


def folder_of(names):
    """The deepest folder that a dotted name lies in, or the top-level module that it names."""
    depth = max(n for n in range(len(names) + 1) if ROOT.joinpath(*names[:n]).is_dir())
    return ".".join(names[: max(depth, 2)])


def names_of(path):
    return [*path.relative_to(ROOT).with_suffix("").parts]


def test_every_form_of_import_is_seen():
    source = """
import a.b
from . import c
from ..d import e
def later():
    importlib.import_module("f.g")
    import_module(f"{__name__}.{method}")
    __import__("h")
"""
    assert {*imported_by(source, "p.q")} == {"a.b", "p.q.c", "p.d.e", "f.g", "p.q", "h"}


def test_every_folder_and_module_has_a_layer_and_a_line_in_the_manual():
    assert {names_of(path)[1] for path in FILES} == {*DEPTH}
    manual = (ROOT / "docs/architecture.md").read_text()
    assert [name for name in DEPTH if not re.search(rf"`{name}(/|\.py)", manual)] == []


@pytest.mark.parametrize("part", DEPTH)
def test_imports_point_inward_and_only_the_edge_knows_ros(part):
    for path in FILES:
        for package, *names in imports_of(path) if names_of(path)[1] == part else ():
            if package == "fer_ros":
                inner = {"Recognizer": "recognizer"}.get(names[0], names[0])
                assert DEPTH.get(inner, 0) <= DEPTH[part], (path, names)
            assert part in ("ros", "behaviours") or not ROS.fullmatch(package), path


def test_there_is_no_circle_between_folders():
    needs = defaultdict(set)
    for path in FILES:
        folder = folder_of(names_of(path))
        needs[folder] |= {folder_of(n) for n in imports_of(path) if n[0] == "fer_ros"} - {folder}
    assert len([*graphlib.TopologicalSorter(needs).static_order()]) >= len(DEPTH)

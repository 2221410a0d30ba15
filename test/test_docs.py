"""Each command in the manual is one that the programs take, and each link leads somewhere."""

import importlib
import re
import shlex
from pathlib import Path

import pytest

from fer_ros import Settings
from fer_ros.cli import COMMANDS
from fer_ros.ros.launch_arguments import ARGUMENTS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def commands(*start):
    blocks = (
        block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S)
    )
    lines = (line for block in blocks for line in block.replace("\\\n", "").splitlines())
    words = (shlex.split(part, comments=True) for line in lines for part in line.split(" && "))
    found = [each[len(start) :] for each in words if each[: len(start)] == [*start]]
    assert found
    return found


@pytest.mark.parametrize("arguments", commands("fer"), ids=" ".join)
def test_fer_takes_the_arguments(fer, arguments, monkeypatch):
    assert arguments[0] in COMMANDS
    monkeypatch.setattr(importlib.import_module(f"fer_ros.cli.{arguments[0]}"), "run", lambda _: 7)
    assert fer(*arguments).code == 7


def test_launch_files_declare_the_arguments():
    for file, *pairs in commands("ros2", "launch", "fer_ros"):
        assert (ROOT / "launch" / file).exists()
        assert all(pair.split(":=")[0] in ARGUMENTS for pair in pairs), pairs


def test_parameters_exist():
    for name, _ in commands("ros2", "param", "set", "/fer"):
        assert hasattr(Settings(), name) or f"{name}:" in (ROOT / "config/fer.yaml").read_text()


def test_scripts_have_the_flags():
    shared = (ROOT / "pretraining/loop.py").read_text()
    for module, *arguments in commands("python", "-m"):
        source = (ROOT / f"{module.replace('.', '/')}.py").read_text() + shared
        assert all(f'"{flag}"' in source for flag in arguments if flag.startswith("--")), module


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / file if file else page).read_text().lower()
        headings = [
            re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in re.findall(r"^#+ (.*)", text, re.M)
        ]
        assert anchor in ["", *headings], (file, anchor)

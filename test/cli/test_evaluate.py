import csv
import json
import re
import shlex
from pathlib import Path

import pytest
from scenes import small_film, write_bag

pytest.importorskip("rosbags")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_manuals_commands_lead_from_a_bag_to_a_report_and_can_be_repeated(fer):
    manual = (Path(__file__).parents[2] / "docs/evaluation.md").read_text()
    blocks = "".join(re.findall(r"```sh\n(.*?)```", manual, re.S)).replace("\\\n", "")
    for command in 2 * blocks.splitlines():
        program, *arguments = shlex.split(command, comments=True)
        assert (program, fer(*arguments).code) == ("fer", 0), command
    report = json.loads(Path("fer_demo/report.json").read_text())
    scores = report["variants"][0]["metrics"]
    assert scores["accuracy"] > 0.9
    assert (scores["episodes_caught"], scores["false_reactions_per_minute"]) == (1, 0)
    assert len(report["variants"][0]["model_hash"]) == 12
    page = Path("fer_demo/report.html").read_text()
    assert "<svg" in page
    assert not re.search(r"<img|<script|<link|https?:", page)


def test_a_region_is_scored_and_fail_under_sets_the_exit_code(fer, demo_bag):
    Path("hopper.csv").write_text("2,5.5,neutral\n")
    command = "evaluate", demo_bag, "--labels", "hopper.csv", "--fail-under", "90%"
    assert fer(*command, "--region", 0, 0, 300, 480).code == 0
    done = fer(*command, "--report", "r.html", "--thumbnails")
    assert (done.code, "under 0.9" in done.err) == (1, True)
    assert "data:image/jpeg" in Path("r.html").read_text()
    assert "/9j/" not in Path("r.json").read_text()


def test_a_study_keeps_its_names_as_text(fer, tmp_path):
    write_bag(tmp_path / "<b>bag", small_film())
    Path("right.csv").write_text("0.5,1.9,happy\n")
    Path("wrong.csv").write_text("0.5,1.9,sad\n")
    Path("study.csv").write_text(
        "Recording;Labels;Participant;Condition\n"
        "<b>bag;right.csv;=1+1;lit\n<b>bag;wrong.csv;<script>;lit\n"
    )
    assert fer("evaluate", tmp_path / "study.csv", "--report", "study.html", "--jobs", 2).code == 0
    rows = [*csv.DictReader(Path("study.scores.csv").read_text().splitlines())]
    assert [(row["participant"], row["accuracy"]) for row in rows] == [
        ("'=1+1", "1.0"),
        ("<script>", "0.0"),
        ("(pooled)", "0.5"),
    ]
    assert (rows[-1]["accuracy_low"], rows[-1]["accuracy_high"]) == ("0.0", "1.0")
    page = Path("study.html").read_text()
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>", page)

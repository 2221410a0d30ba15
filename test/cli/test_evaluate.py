import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from scenes import small_film, write_bag
from studies import write_session

pytest.importorskip("rosbags")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def the_row(file, **cells):
    rows = csv.DictReader(Path(file).read_text().splitlines())
    [row] = [row for row in rows if cells.items() <= row.items()]
    return row


def test_the_manuals_commands_lead_from_bags_to_results_and_can_be_repeated(fer):
    manual = (Path(__file__).parents[2] / "docs/evaluation.md").read_text()
    manifest, times, _ = re.findall(r"```csv\n(.*?)```", manual, re.S)
    Path("study.csv").write_text(manifest)
    for number, row in enumerate(csv.DictReader(manifest.splitlines())):
        smiles = [(2, 4 + number / 5)] if row["condition"] == "apology" else []
        write_session(Path(row["recording"]), smiles, [(0.5, "greeting"), (2, "error")])
    blocks = "".join(re.findall(r"```sh\n(.*?)```", manual, re.S)).replace("\\\n", "")
    for command in 2 * blocks.splitlines():
        program, *arguments = shlex.split(command, comments=True)
        assert (program, fer(*arguments).code) == ("fer", 0), command
    gain = the_row("results/study.differences.csv", measure="happy_share")
    assert (gain["condition"], gain["participants"]) == ("apology", "3")
    assert 0 < float(gain["low"]) < float(gain["difference"]) < float(gain["high"])
    silent, apology = (
        float(the_row("results/errors.changes.csv", measure="smile", condition=name)["change"])
        for name in ("silent", "apology")
    )
    assert abs(silent) < 0.1 < 0.3 < apology
    assert 'aria-label="smile around error"' in Path("results/errors.html").read_text()
    Path("jokes.csv").write_text(times)
    assert "| joke" in fer("analyze", "study.csv", "--events", "jokes.csv").out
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


def test_each_rows_model_is_compared_with_a_method_and_a_bad_recording_is_left_out(
    fer, gloomy_model
):
    write_bag(Path("bag"), small_film())
    Path("bad.mcap").write_text("nothing")
    Path("l.csv").write_text("0.5,1.9,angry\n")
    Path("study.csv").write_text(
        f"recording,labels,participant,model\nbag,l.csv,a,{gloomy_model}\nbag,l.csv,b,\nbad.mcap,l.csv,c,\n"
    )
    done = fer("evaluate", "study.csv", "--method", "cnn", "--report", "r.html")
    assert (done.code, "fer: bad.mcap: " in done.err) == (1, True)
    embedded, own = json.loads(Path("r.json").read_text())["variants"]
    assert [line["metrics"]["accuracy"] for line in embedded["participants"]] == [0, 0, 0]
    assert [line["metrics"]["accuracy"] for line in own["participants"]] == [1, 0, 0.5]
    assert own["difference"]["intervals"]["accuracy"] == [0, 1]
    page = Path("r.html").read_text()
    sections = ["scores", "differences", "confusion", "participants", "recordings", "repeat"]
    assert re.findall('<h2 id="(.*?)"', page) == re.findall('href="#(.*?)"', page) == sections
    assert ("Left out: bad.mcap" in page, "probabilities of cnn" in page) == (True, True)


def test_two_models_are_compared_on_a_data_sets_pictures(fer, dataset, gloomy_model):
    shutil.copytree(dataset / "beaming", "set/angry")
    shutil.copytree(dataset / "stern", "set/sad")
    variants = "--method", "cnn", "--embedded", "--model", gloomy_model
    assert "difference from cnn" in fer("evaluate", "set", *variants, "--report", "r.html").out
    embedded, gloomy = json.loads(Path("r.json").read_text())["variants"]
    gain = gloomy["metrics"]["accuracy"] - embedded["metrics"]["accuracy"]
    assert gloomy["difference"]["metrics"]["accuracy"] == pytest.approx(gain)
    assert gloomy["difference"]["intervals"]["accuracy"][0] > 0


def test_reproduce_writes_its_tables_beside_its_figure(fer, dataset):
    shutil.copytree(dataset / "beaming", "set/happy")
    shutil.copytree(dataset / "stern", "set/sad")
    out = fer(
        "reproduce", "shape-texture", "set", "--repeats", 1, "--folds", 2, "--shape-modes", 4
    ).out
    scores = the_row("shape-texture.scores.csv", split="subject")
    assert f"Accuracy {100 * float(scores['accuracy']):.1f}%" in out
    sad = the_row("shape-texture.labels.csv", split="subject", label="sad")
    cell = the_row("shape-texture.confusion.csv", split="subject", truth="sad", said="sad")
    assert float(sad["sensitivity"]) == pytest.approx(int(cell["pictures"]) / 12, abs=1e-3)
    assert (scores["features"], sad["paper_sensitivity"]) == ("24", "0.98")

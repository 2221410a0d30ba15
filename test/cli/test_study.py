"""Studies without labels, ELAN drafts and exports, through the command."""

import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from studies import write_session

from fer_ros import Settings
from fer_ros.faces.finder import FaceFinder
from fer_ros.labels import ACTIONS
from fer_ros.methods import load_classifier
from fer_ros.recordings.sources import open_recording

pytest.importorskip("rosbags")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_session(Path("bag"), [(2, 5)], [(2, "<i>error")])


def rows(name):
    return [*csv.DictReader(Path(name).read_text().splitlines())]


def test_forty_recordings_survive_a_bad_one_and_names_stay_text(fer):
    write_session(Path("stern"), seconds=1)
    write_session(Path("glad"), [(0, 1)], [(0.5, "<i>error")], seconds=1)
    lines = ["recording,participant,condition"]
    for number in range(20):
        for name, condition in ("stern", "=plain"), ("glad", "<b>warm"):
            shutil.copytree(name, f"{name}{number}")
            lines.append(f"{name}{number},<script>{number},{condition}")
    Path("glad7/glad.mcap").write_bytes(b"nothing")
    Path("study.csv").write_text("\n".join(lines))
    outputs = "--summary", "s.csv", "--report", "s.html", "--output", "frames.csv"
    done = fer("analyze", "study.csv", *outputs, "--events", "/robot/said", "--jobs", 2)
    assert (done.code, "fer: glad7: " in done.err) == (1, True)
    assert (len(rows("s.csv")), len(rows("frames.csv"))) == (39, 39 * 5)
    [row] = [r for r in rows("s.differences.csv") if r["measure"] == "p_happy"]
    assert (row["baseline"], row["participants"], float(row["low"]) > 0.5) == (
        "'=plain",
        "19",
        True,
    )
    page = Path("s.html").read_text()
    assert "Left out: glad7" in page
    assert (
        page.index('id="differences"') < page.index('id="events"') < page.index('id="recordings"')
    )
    assert {*re.findall('href="#(.*?)"', page)} <= {*re.findall('id="(.*?)"', page)}
    assert not re.search(r"<script|<b>warm|<i>error|https?:|\bnan\b", page)


def test_rows_have_their_own_span_model_region_and_files(fer, gloomy_model):
    Path("study.csv").write_text(
        "recording;participant;condition;start;end;model;region\n"
        f"bag;../a;early;;1,9;;\nbag;../a;late;2;;{gloomy_model};\nbag;b;late;;;;0 0 9 9\n"
    )
    outputs = "--output", "out/{participant}-{condition}.jsonl", "--output", "all.csv"
    done = fer("analyze", "study.csv", "--summary", "s.csv", *outputs)
    assert (done.code, done.err) == (0, "")
    early, late, corner = rows("s.csv")
    assert [row["seconds"] for row in (early, late, corner)] == ["2.0", "3.0", "5.0"]
    assert (early["happy_share"], late["happy_share"], corner["nobody_share"]) == ("0.0", "", "1.0")
    assert float(late["angry_share"]) > 0.5
    assert {path.name for path in Path("out").iterdir()} == {
        ".._a-early.jsonl",
        ".._a-late.jsonl",
        "b-late.jsonl",
    }
    assert [bool(rows("all.csv")[index]["p_happy"]) for index in (5, 15)] == [True, False]


def test_one_recording_needs_no_manifest_and_a_table_of_times_equals_the_topic(fer):
    Path("times.csv").write_text("time,event\n2,<i>error\n")
    for name, source in ("topic", "/robot/said"), ("table", "times.csv"):
        assert fer("analyze", "bag", "--events", source, "--summary", f"{name}.csv").code == 0
    assert rows("topic.courses.csv") == rows("table.courses.csv")
    [row] = [row for row in rows("table.changes.csv") if row["measure"] == "smile"]
    assert (float(row["change"]) > 0.3, row["low"]) == (True, "")
    Path("times.csv").write_text("time,event\n2000,error\n")
    done = fer("analyze", "bag", "--events", "times.csv", "--report", "r.html")
    assert (done.code, "no event lies within" in done.err) == (1, True)


def test_a_recording_without_a_face_has_a_summary_and_a_page(fer):
    flags = "--events", "/robot/said", "--min-face-size", 500
    assert fer("analyze", "bag", "--summary", "s.csv", "--report", "s.html", *flags).code == 0
    assert [(row["nobody_share"], row["smile"]) for row in rows("s.csv")] == [("1.0", "")]
    assert not re.search(r"\bnan\b", Path("s.html").read_text())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("study.csv --summary study.csv --force", "is an input"),
        ("bag --events times.csv --summary times.csv --force", "is an input"),
        ("bag --summary s.xlsx", "must end in .csv"),
        ("bag --events /robot/said", "for a --summary or a --report"),
        ("bag --summary s.csv --on-change", "with --events"),
        ("bag --landmarks", "needs an --output"),
        ("bag --output {participant}.csv", "has no participant"),
        ("times.csv", "is no manifest"),
    ],
)
def test_a_slip_is_refused_before_the_work(fer, arguments, cause):
    Path("study.csv").write_text("recording,participant\nbag,a\n")
    Path("times.csv").write_text("time,event\n2,error\n")
    done = fer("analyze", *arguments.split())
    assert (done.code, done.out, cause in done.err) == (2, "", True)


def test_a_draft_scores_perfectly_and_says_that_it_is_the_models_until_it_is_renamed(fer):
    outputs = "--output", "d/bag.eaf", "--output", "v/bag.avi", "--clean"
    assert fer("analyze", "bag", *outputs, "--start", 3).code == 0
    draft = Path("d/bag.eaf").read_text()
    assert 'RELATIVE_MEDIA_URL="../v/bag.avi"' in draft
    command = "evaluate", "bag", "--labels", "d/bag.eaf", "--fail-under", 0.99
    done = fer(*command)
    assert (done.code, "MODEL-LABELLED" in done.err) == (0, True)
    corrected = draft.replace("addressee (model-labelled)", "mine").replace(">happy<", ">sad<")
    Path("d/bag.eaf").write_text(corrected)
    done = fer(*command)
    assert (done.code, "MODEL-LABELLED" in done.err) == (1, False)
    assert fer("analyze", "v/bag.avi", "--episodes", "v/bag.eaf").code == 0
    assert 'RELATIVE_MEDIA_URL="./bag.avi"' in Path("v/bag.eaf").read_text()


def test_all_that_is_computed_is_exported_alike_in_both_formats(fer):
    fer("analyze", "bag", "--output", "plain.csv", "--end", 0.1)
    assert [*rows("plain.csv")[0]][-12:] == [*ACTIONS, "speaking", "attentive", "word"]
    fer("analyze", "bag", "--output", "r.csv", "--output", "r.jsonl", "--landmarks", "--features")
    row, [face] = (
        rows("r.csv")[-1],
        json.loads(Path("r.jsonl").read_text().splitlines()[-1])["faces"],
    )
    assert (face["attentive"], face["speaking"], row["attentive"]) == (True, False, "1")
    assert face["actions"]["smile"] == float(row["smile"]) > 0.5
    assert face["landmarks"][30] == [float(row["x_30"]), float(row["y_30"])]
    assert face["landmarks"][30] == pytest.approx([80, 60], abs=12)
    assert face["features"] == [*map(float, [*row.values()][-25:-1])]
    assert [*row][-9:-1:4] == ["mouth_shape_1", "mouth_asm"]


def test_the_exported_features_are_those_that_shape_texture_classifies(fer, dataset):
    photo = dataset / "beaming/person0/0.png"
    fer("analyze", photo, "--output", "r.jsonl", "--features")
    [face] = json.loads(Path("r.jsonl").read_text())["faces"]
    image = next(open_recording(photo).shots()).stamped.frame.image()
    predictor = load_classifier(Settings(method="shape_texture")).predictor
    logits = predictor.logits(image, FaceFinder(Settings()).search_still(image))[0]
    values = predictor.decision_values(np.array(face["features"]))
    assert values / np.linalg.norm(values) == pytest.approx(
        logits / np.linalg.norm(logits), abs=0.01
    )


def test_a_position_without_calibration_is_that_of_the_result_bag_and_marked(fer, demo_bag):
    from rosbags.highlevel import AnyReader

    def last_face(*arguments):
        fer("analyze", *arguments, "--end", 2, "--output", "r.jsonl", "--force")
        return json.loads(Path("r.jsonl").read_text().splitlines()[-1])["faces"][0]

    face = last_face("bag", "--field-of-view", 90, "--output", "r.mcap")
    with AnyReader([Path("r.mcap")]) as reader:
        heard = [(c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    faces = [m.detections for topic, m in heard if topic == "/fer/faces" and m.detections]
    point = faces[-1][0].results[0].pose.pose.position
    assert face["position"] == pytest.approx([point.x, point.y, point.z], abs=1e-3)
    assert face["position_approximate"] is True
    assert last_face(demo_bag, "--start", 1.9)["position_approximate"] is False
    assert last_face("bag", "--field-of-view", 0)["position"] is None


def test_a_draft_of_a_part_is_also_in_step_with_its_own_video(fer):
    fer("analyze", "bag", "--output", "d/a.eaf", "--output", "d/a.avi", "--clean", "--start", 1.5)
    Path("d").rename("moved")
    shown, starts = {}, {}
    for name, recording in ("bag", "bag"), ("video", "moved/a.avi"):
        fer("evaluate", recording, "--labels", "moved/a.eaf", "--report", f"{name}.html")
        [scored] = json.loads(Path(f"{name}.json").read_text())["recordings"]
        [target] = scored["targets"].values()
        starts[name] = target["truth"][-1][0]
        fer("analyze", recording, "--events", "moved/a.eaf", "--summary", f"{name}.csv")
        shown[name] = float(rows(f"{name}.events.csv")[-1]["seconds"])
    assert starts["bag"] - starts["video"] == pytest.approx(1.5)
    assert shown["bag"] - shown["video"] == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">happy<", ">sad<"),
        ('TIME_VALUE="0"', 'TIME_VALUE="1"'),
        ("addressee (model-labelled)", "mine"),
        ("fer_ros_", "other_"),
    ],
)
def test_force_replaces_a_draft_but_never_a_persons_work(fer, old, new):
    command = "analyze", "bag", "--output", "{name}.eaf", "--force"
    assert [fer(*command).code for _ in range(2)] == [0, 0]
    corrected = Path("bag.eaf").read_text().replace(old, new)
    Path("bag.eaf").write_text(corrected)
    done = fer(*command)
    assert (done.code, "never replaced" in done.err) == (2, True)
    assert Path("bag.eaf").read_text() == corrected


def test_tables_of_an_earlier_summary_are_pointed_out(fer):
    fer("analyze", "bag", "--events", "/robot/said", "--summary", "s.csv")
    done = fer("analyze", "bag", "--summary", "s.csv", "--force")
    assert (done.code, "s.changes.csv" in done.err) == (0, True)
    assert Path("s.changes.csv").exists()


def test_a_face_that_is_never_the_addressee_is_pointed_out_with_a_region_that_holds_it(fer):
    command = "analyze", "bag", "--summary", "s.csv", "--force"
    assert fer(*command).err == ""
    done = fer(*command, "--addressee-seconds", 9)
    assert rows("s.csv")[0]["face_seconds"] == "0.0"
    region = re.search(r"--region \d+ \d+ \d+ \d+", done.err)[0].split()
    assert fer(*command, "--addressee-seconds", 9, *region).err == ""
    assert float(rows("s.csv")[0]["face_seconds"]) > 4


def test_the_frames_table_holds_the_word_that_the_summary_counts(fer):
    fer("analyze", "bag", "--output", "f.csv", "--output", "f.jsonl", "--addressee-seconds", 1)
    frames = map(json.loads, Path("f.jsonl").read_text().splitlines())
    words = {float(row["seconds"]): row["word"] for row in rows("f.csv")}
    assert words == {frame["seconds"]: frame["expression"] for frame in frames}
    assert any(row["word"] != row["expression"] for row in rows("f.csv"))


def test_conditions_in_a_spreadsheets_merged_cells_are_pointed_out(fer):
    Path("study.csv").write_text(
        "recording,participant,condition,start,end\nbag,a,warm,0,0.5\nbag,b,,1,1.5\n"
    )
    assert "without a condition (lines 3)" in fer("analyze", "study.csv").err

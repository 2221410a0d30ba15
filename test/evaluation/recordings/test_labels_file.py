import pytest

from fer_ros.evaluation.recordings.intervals import Region, place
from fer_ros.evaluation.recordings.labels_file import LabelOptions, read_labels
from fer_ros.labels import LABELS

CLEAN = [(1.5, 3.0, "happy"), (62.25, 70.0, "sad")]


@pytest.fixture
def read(tmp_path):
    def read(text, offset=0.0, first_stamp=1_700_000_000, **options):
        path = tmp_path / "labels.csv"
        path.write_text(text, newline="")
        lanes = place(
            path, read_labels(path, LabelOptions(LABELS, **options)), first_stamp, 80, offset
        )
        return {region: [interval[:3] for interval in lane] for region, lane in lanes.items()}

    return read


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n1.5,3,happy\n62.25,70,sad\n",
        "1.5,3,happy\n62.25,70,sad",
        "\ufeffSession 4\r\n\r\nLabel;Start (s);End (s)\r\nSadness;62,25;70\r\n;;\r\n JOY ;1,5;3\r\n",
        "start,end,label,note\n00:00:01.500,0:03,happy,x\n01:02.25,00:01:10,sad,\n4,5,,unsure\n",
        "start_ms,end_ms,label\n1500,3000,happy\n62250,70000,sad\n",
        "start,end,label\n1700000001.5,1700000003,happy\n1700000062250000000,1700000070000000000,sad\n",
        "start,end,label\n2023-11-14T22:13:21.5Z,2023-11-14 23:13:23+01:00,happy\n1700000062.25,1700000070,sad",
        "start,end,label\n1.5,2,happy\n2,3,happy\n62.25,70,sad\n",
        "face\t\t00:00:01.500\t1.5\t00:00:03.000\t3.0\t00:00:01.500\t1.5\thappy\n"
        "face\t\t00:01:02.250\t62.25\t00:01:10.000\t70.0\t00:00:07.750\t7.75\tsad\n",
        '"#file:///a.eaf -- Monday"\n\nface\t01\t1500\t3000\t1500\thappy\nface\t01\t62250\t70000\t7750\tsad\n',
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, text):
    assert read(text) == {None: CLEAN}


def test_elan_tiers_as_rows_and_as_columns(read):
    rows = "talk\t\t0.0\t9.0\thello\nface\t\t1.5\t3.0\thappy\nface\t\t62.25\t70.0\tsad\n"
    columns = "Begin Time - ss.msec\tEnd Time - ss.msec\ttalk\tface\n0\t9\thello\t\n1.5\t3\t\thappy\n62.25\t70\t\tsad\n"
    assert read(rows, tier="Face") == read(columns, tier="face") == {None: CLEAN}
    with pytest.raises(ValueError, match="--tier: talk, face"):
        read(rows)


def test_offsets_renames_regions_and_a_simulators_stamps(read):
    text = "start,end,label,x,y,w,h\n0.5,2,smile,0,0,99,99\n3,4,talk,,,,\n"
    assert read(text, 1, renames={"smile": "happy", "talk": ""}) == {
        Region(0, 0, 99, 99): CLEAN[:1]
    }
    assert read("501.5,503,happy", first_stamp=500) == {None: CLEAN[:1]}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,2,happy\n3,4,smirk", "line 3: 'smirk' is not one of"),
        ("3,2,happy", "line 2: it ends at 2"),
        ("1,soon,happy", "line 2: 'soon' is not a time"),
        ("1,5,happy\n4,6,sad", "line 3: sad overlaps happy of line 2"),
        ("0,1500,happy", "line 2: 0.000 to 1500.000 s misses the recording"),
        ("1,5,3,0,happy", "line 2: more cells"),
        ('1.5,"1,200",happy', "line 2: .* may be thousands"),
        ("2023-11-14 22:13:21,2023-11-14 22:13:23,happy", "line 2: .* no time zone"),
        ('800,900,sad\n"1,200","1,300",happy', "line 3: '1,200' may be thousands"),
        ("", "no labelled interval"),
    ],
)
def test_an_ambiguous_file_names_the_line_and_the_cause(read, rows, cause):
    with pytest.raises(ValueError, match=cause):
        read(f"start,end,label\n{rows}\n")


@pytest.mark.parametrize(
    "text",
    [
        "Begin Time - ss.msec\tDuration - ss.msec\tlabel\n1.5\t1.5\thappy\n62.25\t7.75\tsad\n",
        "start_ms,duration_ms,label\n1500,1500,happy\n62250,7750,sad\n",
        'talk\t\t0.0\t1.0\t"hello\nface\t\t1.5\t3.0\thappy\nface\t\t62.25\t70.0\tsad\ntalk\t\t71.0\t72.0\tbye"\n',
        "face\t\t1.5\t3.0\t1\nface\t\t62.25\t70.0\t2\n",
        "face\t\t1500\t3000\t1500\t1\nface\t\t62250\t70000\t7750\t2\n",
    ],
    ids=["durations", "in ms", "a lone quote", "codes", "codes after ms"],
)
def test_elans_other_exports(read, text):
    assert read(text, tier="face", renames={"1": "happy", "2": "sad"}) == {None: CLEAN}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("face\t\t1.0\t2.0\thappy\nface\t\t3.0\t5.0\tsad\n", "ends or durations"),
        ("face\t\tn/a\t2.0\thappy\nface\t\t3.0\t5.0\tsad\n", "line 1: cannot tell"),
        ('start,end,label,note\n1,2,happy,"so\n3,4,sad,\n', "line 2: a quote is opened"),
    ],
)
def test_what_may_be_a_duration_or_a_swallowed_row_is_a_message(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)

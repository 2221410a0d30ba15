import pytest

from fer_ros.datasets import open_dataset

PIXELS = " ".join(["7"] * 48 * 48)


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def read(path):
    return sorted((item.label, item.subject, item.part) for item in open_dataset(path).items)


def test_folders_in_any_spelling_with_strays_ignored(tmp_path):
    make(tmp_path, "Anger/a.JPG", "AN/b.png", "3_happy/c.png", "Wink/d.png", "loose.png")
    make(tmp_path, "Anger/._a.JPG", "Anger/Thumbs.db", "__MACOSX/Anger/x.png", "README.txt")
    assert [label for label, *_ in read(tmp_path)] == ["angry", "angry", "happy", "wink"]
    assert open_dataset(tmp_path).left_out == {
        "in no label's folder": [str(tmp_path / "loose.png")]
    }


@pytest.mark.parametrize(
    "pattern", ["{label}/{who}/1.png", "{who}/{label}/1.png", "all/{label}/{who}/1.png"]
)
def test_people_are_the_other_level_of_folders(tmp_path, pattern):
    make(tmp_path, pattern.format(label="sad", who="Ann"), pattern.format(label="joy", who="bo"))
    assert read(tmp_path) == [("happy", "bo", ""), ("sad", "ann", "")]


def test_own_labels_that_cannot_be_told_from_people_get_a_message(tmp_path):
    make(tmp_path, "wink/ann/1.png", "yawn/bo/1.png")
    with pytest.raises(ValueError, match="which folders"):
        open_dataset(tmp_path)


def test_a_set_that_comes_divided(tmp_path):
    make(tmp_path, "Train/sad/1.png", "val/fear/1.png")
    assert read(tmp_path) == [("sad", "", "train"), ("scared", "", "valid")]


def test_jaffe_and_kdef_by_their_names(tmp_path):
    make(tmp_path, "j/KA.AN1.39.tiff", "j/NA.FE2.218.tiff")
    make(tmp_path, "k/AF01/AF01AFS.JPG", "k/BM02/BM02SUHL.JPG", "k/AF01/AF01HAFL.JPG")
    assert read(tmp_path / "j") == [("angry", "KA", ""), ("scared", "NA", "")]
    assert read(tmp_path / "k") == [("scared", "F01", ""), ("surprised", "M02", "")]
    assert [*open_dataset(tmp_path / "k").left_out] == ["in full profile"]


def test_ck_plus_in_its_official_layout(tmp_path):
    make(tmp_path, *(f"cohn-kanade-images/S005/001/S005_001_0000000{n}.png" for n in (1, 2, 3)))
    with pytest.raises(ValueError, match="also holds Emotion"):
        open_dataset(tmp_path)
    emotion = "Emotion/S005/001/S005_001_00000003_emotion.txt"
    (make(tmp_path, emotion) / emotion).write_text("   3.0000000e+00\n")
    items = open_dataset(tmp_path).items
    assert [(i.name[-5], i.label, i.subject) for i in items] == [
        ("1", "neutral", "S005"),
        ("3", "disgusted", "S005"),
    ]


def test_fer2013_alone_and_with_the_votes(tmp_path):
    rows = f"emotion,pixels,Usage\n0,{PIXELS},Training\n3,{PIXELS},PrivateTest\n"
    (tmp_path / "fer2013.csv").write_text(rows)
    assert read(tmp_path) == [("angry", "", "train"), ("happy", "", "test")]
    (tmp_path / "fer2013new.csv").write_text(
        "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF\n"
        "Training,a.png,1,1,5,3,0,0,0,0,0,0\nPrivateTest,,5,5,0,0,0,0,0,0,0,0\n"
    )
    assert read(tmp_path) == [("surprised", "", "train")]
    (tmp_path / "fer2013.csv").write_text(rows.replace("7 7,P", "7,P"))
    with pytest.raises(ValueError, match="line 3"):
        open_dataset(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "path,label,subject\na/1.png,sad,p1\na/2.png,happy,p2\n",
        "\ufeffMy study\r\n\r\nSubject ID;File name;Emotion;\r\nP1; a\\1.png ;Sadness;\r\n;;;\r\np2;a/2.png;HA;",
        'path\tlabel\tsubject\n"a/1.png"\tsad\tp1\n# checked\na/2.png\thappy\tp2\na/2.png\thappy\tp2\n',
    ],
)
def test_a_list_as_people_save_it(tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    assert read(tmp_path / "list.csv") == [("happy", "p2", ""), ("sad", "p1", "")]
    assert open_dataset(tmp_path / "list.csv").items[0].picture == tmp_path / "a/1.png"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,label,subject\n1.png,sad,a\n2.png,sad,\n", "line 3: the subject is missing"),
        ("path,label\n1.png,sad\n1.png,happy\n", "line 3: 1.png is listed before"),
        ("1.png,sad\n", "needs a heading row"),
    ],
)
def test_a_faulty_list_names_the_line(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        open_dataset(tmp_path / "list.csv")

import pytest

from fer_ros.messages.definitions import DEFINITIONS
from scripts import build_messages


@pytest.mark.parametrize("ours", [True, False])
def test_our_own_build_is_repeated_when_its_definitions_change(tmp_path, monkeypatch, ours):
    monkeypatch.setattr(build_messages, "PREFIX", tmp_path)
    monkeypatch.setitem(DEFINITIONS, "some_msgs/Old", ["float32 x"])
    assert build_messages.needs_building("some_msgs")

    share = tmp_path / "share/some_msgs"
    (share / "msg").mkdir(parents=True)
    (share / "msg/Old.msg").write_text("float32 x\n")
    manifest = build_messages.MANIFEST.format(package="some_msgs")
    (share / "package.xml").write_text(manifest if ours else manifest.replace("0.0.0", "2.0.0"))
    (tmp_path / "site/some_msgs").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert not build_messages.needs_building("some_msgs")

    monkeypatch.setitem(DEFINITIONS, "some_msgs/New", ["float32 y"])
    assert build_messages.needs_building("some_msgs") == ours

from dataclasses import replace

import pytest
from scenes import SMILING

from fer_ros import Recognizer
from fer_ros.display.drawing import PAPER, SPEAKING, annotate


@pytest.mark.parametrize("top", [100, 340], ids=["in the middle", "at the lower edge"])
def test_speech_and_the_three_strongest_actions_are_written_beside_the_face(top):
    seen = Recognizer().process_still(SMILING)
    [face] = seen.faces
    face = replace(face, box=face.box._replace(y=top, height=140))

    def pixels(colour, speaking=False, **actions):
        faces = [replace(face, speaking=speaking, actions=actions)]
        return (annotate(0 * SMILING, replace(seen, faces=faces))[50:] == colour).all(2).sum()

    assert pixels(SPEAKING) == 0 < pixels(SPEAKING, speaking=True)
    assert pixels(PAPER, smile=0.1) == 0 < pixels(PAPER, smile=0.9)
    three = {"smile": 0.9, "squint": 0.8, "frown": 0.7}
    assert (
        pixels(PAPER, smile=0.9) < pixels(PAPER, **three) == pixels(PAPER, eyes_wide=0.6, **three)
    )

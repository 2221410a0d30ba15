"""Make the README's animation, by showing a portrait to the real node and the example tree.

The expressions are synthesised on Grace Hopper's portrait (US Navy, public domain). The word and
the reactions are what a subscriber heard, over DDS on this machine alone.
"""

from __future__ import annotations

import argparse
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from PIL import Image, ImageDraw, ImageFont
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header, String

from fer_ros import Settings
from fer_ros.demo.scene import portrait
from fer_ros.faces.finder import FaceFinder
from fer_ros.ros.behaviour_node import BehaviourNode
from fer_ros.ros.images import image_message
from fer_ros.ros.node import FerNode
from fer_ros.ros.running import QUIET, keep_on_loopback, ros_session
from fer_ros.teaching import synthetic_expressions as muscles
from fer_ros.teaching.face_warp import CANVAS, FaceWarp

RATE = 12.5  # a GIF counts in hundredths of a second
FADE_SECONDS = 0.4
CONNECT_SECONDS = 2.0
SCRIPT = [("neutral", 1.6), ("happy", 2.2), ("neutral", 1.4), ("sad", 4.8), ("neutral", 1.2)]
EXPRESSIONS: dict[str, list[tuple[muscles.Action, float]]] = {
    "neutral": [(muscles.raise_lip_corner, 0.3)],
    "happy": [(muscles.raise_lip_corner, 1.7), (muscles.tighten_lids, 0.3)],
    "sad": [
        (muscles.raise_inner_brow, 1.1), (muscles.knit_brow, 0.7), (muscles.droop_lid, 0.8),
        (muscles.lower_lip_corner, 1.1), (muscles.raise_chin, 0.8),
    ],
}  # fmt: skip
EXPECTED = ["greet", "smile_back", "offer_help"]
MAX_BYTES = 1_500_000

SIDE, PANEL = 340, 380  # pixels
PAPER, INK, FAINT = "#161b22", "#f0f3f6", "#9aa4b0"
COLOURS = {"happy": "#56d364", "sad": "#79c0ff"}


class Heard(NamedTuple):
    bgr: np.ndarray
    word: str
    reactions: tuple[str, ...]


def pictures() -> Iterator[np.ndarray]:
    """Each frame of the script. An expression fades into the next."""
    photo = portrait("hopper")[50:410, 31:391]
    fit = FaceFinder(Settings()).search_still(photo)[0]
    rows, columns = np.indices(photo.shape[:2], np.float32)
    on_canvas = CANVAS.to_image(fit.crop_box.from_image(np.asarray(columns + 1j * rows))).astype(
        np.complex64
    )

    def enlarged(field: np.ndarray, outside: float) -> np.ndarray:
        places = on_canvas.real.copy(), on_canvas.imag.copy()
        return cv2.remap(field, *places, cv2.INTER_CUBIC, borderValue=outside)

    flows, lights = {}, {}
    for label, actions in EXPRESSIONS.items():
        face = FaceWarp(photo, fit.crop_box, fit.landmarks, Random(0))
        for (action, amount), side in itertools.product(actions, (-1, 1)):
            face.outward = side
            action(face, amount)
        across, down = (enlarged(part, 0) for part in face.flow)
        flows[label], lights[label] = (
            (across + 1j * down) * fit.crop_box.axis,
            enlarged(face.light, 1),
        )

    before = "neutral"
    for label, seconds in SCRIPT:
        for index in range(round(seconds * RATE)):
            share = min(1.0, (index + 1) / RATE / FADE_SECONDS)
            flow = (share * flows[label] + (1 - share) * flows[before]).astype(np.complex64)
            light = share * lights[label] + (1 - share) * lights[before]
            moved = cv2.remap(photo, columns - flow.real, rows - flow.imag, cv2.INTER_CUBIC)
            bgr = (moved * light[..., None]).clip(0, 255).astype(np.uint8)
            yield cv2.resize(bgr, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        before = label


def listen(frames: list[np.ndarray]) -> list[Heard]:
    """Publish the frames at their own pace, and note what has been said by the end of each."""
    words: list[str] = []
    reactions: list[str] = []
    keep_on_loopback()
    with ros_session(QUIET):
        camera, executor = Node("camera"), SingleThreadedExecutor()
        images = camera.create_publisher(ImageMessage, "image", 5)
        camera.create_subscription(String, "/fer/expression", lambda m: words.append(m.data), 10)
        camera.create_subscription(
            String, "/fer_behaviour/reaction", lambda m: reactions.append(m.data), 10
        )
        for node in camera, FerNode(), BehaviourNode():
            executor.add_node(node)

        def spin_until(deadline: float) -> None:
            while (left := deadline - time.monotonic()) > 0:
                executor.spin_once(timeout_sec=left)

        spin_until(start := time.monotonic() + CONNECT_SECONDS)
        heard = []
        for number, bgr in enumerate(frames, 1):
            images.publish(image_message(Header(stamp=camera.get_clock().now().to_msg()), bgr))
            spin_until(start + number / RATE)
            heard.append(Heard(bgr, words[-1], tuple(reactions)))
        executor.shutdown()
    return heard


def font(size: int, weight: str = "normal") -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(
        findfont(FontProperties(family="DejaVu Sans Mono", weight=weight)), size
    )


def draw(heard: Heard, is_reacting: bool) -> Image.Image:
    page = Image.new("RGB", (SIDE + PANEL, SIDE), PAPER)
    page.paste(Image.fromarray(heard.bgr[..., ::-1]))
    pen, left = ImageDraw.Draw(page), SIDE + 28
    pen.text((left, 24), "/fer/expression", FAINT, font(17))
    pen.text((left, 48), heard.word, COLOURS.get(heard.word, INK), font(52, "bold"))
    pen.text((left, 138), "/fer_behaviour/reaction", FAINT, font(17))
    for row, reaction in enumerate(heard.reactions):
        is_latest = is_reacting and row == len(heard.reactions) - 1
        style = (INK, font(26, "bold")) if is_latest else (FAINT, font(26))
        pen.text((left, 166 + 33 * row), f"{'→' if is_latest else ' '} {reaction}", *style)
    pen.text((left, SIDE - 26), "Expressions synthesised on a portrait", FAINT, font(13))
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("docs/demo.gif"))
    output = parser.parse_args().output
    heard = listen([*pictures()])
    if [*heard[-1].reactions] != EXPECTED:
        words = [word for word, _ in itertools.groupby(each.word for each in heard)]
        raise SystemExit(
            f"The node said {words}, and the tree {heard[-1].reactions}: adjust EXPRESSIONS"
        )
    pages: list[Image.Image] = []
    is_reacting = False
    for before, now in itertools.pairwise(heard):
        # A reaction stands out for as long as the word that brought it.
        is_reacting = now.reactions != before.reactions or (is_reacting and now.word == before.word)
        if pages or now.word in EXPRESSIONS:
            pages.append(draw(now, is_reacting))
    # With one palette for all, a frame holds only the pixels that changed.
    palette = Image.fromarray(np.vstack([*map(np.asarray, pages[::10])])).quantize(
        255, Image.Quantize.MEDIANCUT
    )
    first, *rest = (page.quantize(palette=palette, dither=Image.Dither.NONE) for page in pages)
    first.save(output, save_all=True, append_images=rest, duration=1000 / RATE, loop=0)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.2f} MB)")
    if output.stat().st_size > MAX_BYTES:
        raise SystemExit("That is too large for a README.")


if __name__ == "__main__":
    main()

"""`fer demo`: see the product work, with no camera, screen or ROS installation."""

from __future__ import annotations

import argparse
import importlib.util
from pathlib import Path

from fer_ros.cli.options import add_force, add_options, given
from fer_ros.demo.player import Audience, run_without_ros
from fer_ros.display.window import Window
from fer_ros.recordings.sources import is_webcam
from fer_ros.ros.executables import stop_on_signals
from fer_ros.settings import NodeSettings, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", default="demo", help="a webcam's number, a video or a bag")
    parser.add_argument("--output", type=Path, default=Path("fer_demo"), help="folder for results")
    parser.add_argument("--seconds", type=float, help="stop early; Ctrl-C does too")
    parser.add_argument("--no-ros", action="store_true", help="run the pipeline without ROS")
    parser.add_argument("--write-bag", action="store_true", help="only write a labelled bag")
    add_force(parser)
    add_options(parser, Settings, "the node's parameters")


def run(args: argparse.Namespace) -> None:
    if args.write_bag:
        from fer_ros.demo.bag import write_demo_bag

        print("Wrote {} and {}".format(*write_demo_bag(args.output, args.force)))
        return
    values = given(args, Settings)
    settings, stop = NodeSettings(**values), stop_on_signals()
    window = Window.open("fer_ros") if args.source != "demo" else None
    audience = Audience(args.output, window, stop, args.seconds)
    if is_webcam(args.source):
        print(f"Recording the webcam into {audience.film}; Ctrl-C ends it.")
    try:
        if args.no_ros or importlib.util.find_spec("rclpy") is None:
            why = "" if args.no_ros else ", since rclpy is not installed"
            print(f"Running the pipeline without ROS{why}.")
            run_without_ros(args.source, settings, audience, stop)
        else:
            from fer_ros.ros.demo_graph import run_over_ros

            print("Running fer_node over ROS 2, on this machine alone. A subscriber hears:")
            run_over_ros(args.source, values, audience, stop)
    finally:
        audience.close()

# ruff: noqa: N999
"""`fer import`: wrap a user's own ONNX classifier in a model file."""

from __future__ import annotations

import argparse
import re
from dataclasses import replace
from pathlib import Path

from fer_ros import __version__
from fer_ros.cli.options import add_force, positive
from fer_ros.faces.network import resolve_runtime
from fer_ros.installing import pip_command
from fer_ros.methods import model_file
from fer_ros.methods.imported import ARCFACE, BGR, BOX, GREY, RGB, description_of
from fer_ros.recordings.output_files import check_outputs, staged
from fer_ros.training.importing import IGNORED, Told, try_on_portraits, wrap


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("network", type=Path, help="an ONNX file that classifies a face's picture")
    parser.add_argument("--output", type=Path, required=True, help="the model file to write")
    parser.add_argument("--threads", type=positive, default=1, help="to run it on; default: 1")
    add_force(parser, ", and write a model that misreads a broad smile")
    add = parser.add_argument_group("the network, as it was trained").add_argument
    add(
        "--labels",
        nargs="+",
        required=True,
        metavar="LABEL",
        help=f"in the order of its output; {IGNORED} for a value that is no expression",
    )
    add("--colours", "--colors", type=_colours, choices=[RGB, BGR, GREY], required=True)
    add("--pixel-range", type=int, choices=[1, 255], required=True, help="the value of white")
    add("--mean", nargs="+", default=["0"], metavar="N", help="is then subtracted; default: 0")
    add("--std", nargs="+", default=["1"], metavar="N", help="then divides; default: 1")
    add("--size", nargs="+", type=positive, metavar="N", help="where the network leaves it open")
    add("--crop", choices=[BOX, ARCFACE], default=BOX, help=f"default: {BOX}")
    add("--margin", type=float, default=0.0, metavar="N", help="on each side, in crop sizes")
    add("--output-name", metavar="NAME", help="where it has several outputs")


def _colours(text: str) -> str:
    return text.lower().replace("gray", GREY)


def _listed(texts: list[str]) -> list[str]:
    """Lists are often pasted from Python, with their commas, brackets and quotes."""
    parts = (part.strip(" \t\n'\"") for text in texts for part in re.split(r"[,\[\]()]", text))
    return [part for part in parts if part]


def _numbers(flag: str, texts: list[str]) -> list[float]:
    try:
        return [float(word) for text in _listed(texts) for word in text.split()]
    except ValueError:
        raise ValueError(f"{flag} takes numbers, not {' '.join(texts)!r}") from None


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output], [args.network], args.force)
    # cv2.dnn cannot tell a network's inputs and outputs.
    if resolve_runtime("auto") != "onnxruntime":
        raise ValueError(f"importing a network needs onnxruntime: {pip_command('onnxruntime')}")
    if args.network.stat().st_size > model_file.MAX_NETWORK_BYTES:
        raise ValueError(f"{args.network} is over {model_file.MAX_NETWORK_BYTES >> 20} MiB")
    told = Told(*(getattr(args, name) for name in Told._fields))._replace(
        labels=_listed(args.labels),
        mean=_numbers("--mean", args.mean),
        std=_numbers("--std", args.std),
    )
    try:
        model = wrap(args.network.read_bytes(), told)
    except ValueError as error:
        raise ValueError(f"cannot import {args.network}: {error}") from error
    found = description_of(model)
    print(
        f"{args.network}: {found.width}x{found.height} {found.colours} in, and "
        f"{'probabilities' if found.gives_probabilities else 'logits'} of "
        f"{', '.join(model.labels)} out."
    )
    report, doubt = try_on_portraits(model)
    print(report)
    if doubt and not args.force:
        raise ValueError(
            f"{doubt}. Check the order of --labels, and --colours, --pixel-range, --mean, --std "
            "and --crop. No file was written; --force writes it anyway"
        )
    notes = {"fer_ros": __version__, "imported": args.network.name}
    with staged(args.output) as draft:
        draft.write_bytes(model_file.encode(replace(model, notes=notes)))
    print(f"Wrote {args.output}. To use it: ros2 param set /fer model {args.output.resolve()}")

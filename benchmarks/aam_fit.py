"""Measure the AAMs' landmark error before and after the fit, on the Face Research Lab London Set.

Half the people build the models and pair our landmarks with the set's; the others are scored.
"""

from __future__ import annotations

import argparse
from itertools import product
from pathlib import Path

import numpy as np

from fer_ros import Settings
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.network import WEIGHTS
from fer_ros.features.aam import Aam
from fer_ros.methods import model_file
from fer_ros.methods.shape_texture import CROP_SIDE, REGIONS, Predictor, Prepared, prepare
from fer_ros.recordings.photos import photos_below, read_photo
from fer_ros.tables.markdown import percent, table
from fer_ros.training.shape_texture import build_aams

SHIFT = 2.0  # crop pixels by which a perturbed start is off, as a standard deviation

Labelled = tuple[Prepared, np.ndarray]


def read_faces(folder: Path, detail: int) -> list[Labelled]:
    """Each neutral face with the set's landmarks, from `.tem` files or from one array file."""
    finder, faces, packed = FaceFinder(Settings()), [], folder.with_name("neutral_landmarks.npz")
    for path in photos_below(folder):
        if packed.exists():
            points = np.load(packed)[path.stem]
        else:
            points = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=189)
        grey = read_photo(path)
        fit = finder.search_still(grey)[0]
        theirs = prepare(grey, fit._replace(landmarks=points @ [1, 1j])).landmarks
        faces.append((prepare(grey, fit, detail), theirs))
    return faces


def in_our_scheme(faces: list[Labelled]) -> list[Labelled]:
    """The two schemes put their points in slightly different places, which is no error."""
    ours = np.mean([face.landmarks for face, _ in faces[::2]], axis=0)
    theirs = np.mean([points for _, points in faces[::2]], axis=0)
    pairs = abs(ours[:, None] - theirs).argmin(1)
    return [(face, points[pairs] + ours - theirs[pairs]) for face, points in faces]


def errors(aams: dict[str, Aam], faces: list[Labelled], shift: float) -> list[str]:
    """Before and after."""
    random, found = np.random.default_rng(0), []
    for (face, truth), (region, aam) in product(faces, aams.items()):
        indices = REGIONS[region].landmarks
        start = face.landmarks[indices] + complex(*random.normal(0, shift, 2))
        fitted = aam.fit(face.grey.astype(np.float32), aam.parameters(aam.from_landmarks @ start))
        both = np.array([start, aam.shape(fitted)[: len(indices)]])
        found.append(abs(both - truth[indices]).mean(1) / abs(truth[45] - truth[36]))
    return [percent(error, 2) for error in np.mean(found, axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("neutral", type=Path, help="the folder of neutral faces")
    folder, (model, _) = parser.parse_args().neutral, model_file.read(WEIGHTS / "shape_texture.fer")
    sharp, soft = (
        in_our_scheme(read_faces(folder, d)) for d in (CROP_SIDE, int(model.arrays["detail"]))
    )
    london = build_aams([Prepared(face.grey, truth) for face, truth in sharp[::2]], 4)
    rows = [["model", "start", "before", "after"]]
    for name, aams, faces in (
        ("London", london, sharp),
        ("embedded", Predictor(model, Settings()).aams, soft),
    ):
        rows.append([name, "face network", *errors(aams, faces[1::2], 0)])
        rows.append([name, "perturbed", *errors(aams, faces[1::2], SHIFT)])
    print("Mean error, in percent of the distance between the eyes' outer corners:")
    print(table(rows))


if __name__ == "__main__":
    main()

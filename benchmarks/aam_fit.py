"""Measure the AAMs' landmark error before and after the fit, on the Face Research Lab London Set.

Half the people build the models and pair our landmarks with the set's; the others are scored.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from fer_ros import Settings
from fer_ros.evaluation.text import percent, table
from fer_ros.faces.finder import Finder
from fer_ros.faces.network import WEIGHTS
from fer_ros.learning.shape_texture import build_aams
from fer_ros.media.photos import photos_below, read_photo
from fer_ros.methods import model_file
from fer_ros.methods.shape_texture import REGIONS, Predictor, Prepared, prepare

SHIFT = 2.0  # crop pixels by which a perturbed start is off, as a standard deviation


def read_faces(folder: Path) -> list[tuple[Prepared, np.ndarray]]:
    """Each neutral face with the set's landmarks, from `.tem` files or from one array file."""
    finder, faces, packed = Finder(Settings()), [], folder.with_name("neutral_landmarks.npz")
    for path in photos_below(folder):
        if packed.exists():
            points = np.load(packed)[path.stem]
        else:
            points = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=189)
        grey = read_photo(path)
        reading = finder.search_still(grey)[0]
        theirs = prepare(grey, reading._replace(landmarks=points @ [1, 1j])).landmarks
        faces.append((prepare(grey, reading), theirs))
    return faces


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("neutral", type=Path, help="the folder of neutral faces")
    faces = read_faces(parser.parse_args().neutral)
    ours = np.mean([face.landmarks for face, _ in faces[::2]], axis=0)
    theirs = np.mean([points for _, points in faces[::2]], axis=0)
    # The two schemes put their points in slightly different places, which is no error.
    pairs = abs(ours[:, None] - theirs).argmin(1)
    truths = [points[pairs] + ours - theirs[pairs] for _, points in faces]
    labelled = [Prepared(face.grey, truth) for (face, _), truth in zip(faces, truths, strict=True)]
    embedded = Predictor(model_file.read(WEIGHTS / "shape_texture.fer")[0], Settings()).aams
    random, rows = np.random.default_rng(0), [["model", "start", "before", "after"]]
    for name, aams in {"London": build_aams(labelled[::2], 4), "embedded": embedded}.items():
        for start_name, shift in {"face network": 0.0, "perturbed": SHIFT}.items():
            errors = []
            for (face, _), truth in zip(faces[1::2], truths[1::2], strict=True):
                for region, aam in aams.items():
                    indices = REGIONS[region].landmarks
                    start = face.landmarks[indices] + complex(*random.normal(0, shift, 2))
                    fitted = aam.fit(
                        face.grey.astype(np.float32), aam.parameters(aam.from_landmarks @ start)
                    )
                    both = np.array([start, aam.shape(fitted)[: len(indices)]])
                    errors.append(abs(both - truth[indices]).mean(1) / abs(truth[45] - truth[36]))
            rows.append([name, start_name, *(percent(e, 2) for e in np.mean(errors, axis=0))])
    print("Mean error, in percent of the distance between the eyes' outer corners:")
    print(table(rows))


if __name__ == "__main__":
    main()

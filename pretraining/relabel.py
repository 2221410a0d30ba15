"""Give every training face the expression teacher's label, and make the synthetic ones."""

from __future__ import annotations

import argparse
import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.optimize import brentq
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.decomposition import PCA
from tqdm import tqdm

from fer_ros import Settings
from fer_ros.faces.crop_box import cut
from fer_ros.faces.face_network import CROP_SIDE, EXPRESSION, FaceNetwork
from fer_ros.faces.finder import FaceFinder
from fer_ros.faces.landmarks import MIRRORED
from fer_ros.faces.shape import MEAN_FACE, align
from pretraining import corpus, intel, loop, subjects
from pretraining.expression_teacher import SevenLabels, teacher_crop, to_input
from pretraining.ferplus import read_split
from pretraining.head_model import HeadModel
from pretraining.subjects import ONE_HOT, TEACHER_FEATURES, Subject, sharpened
from pretraining.synthetic import Synthesiser
from pretraining.teachers import FaceMesh

# These were chosen on the validation sets.
INTEL_SHARE, INTEL_TEMPERATURE = 0.85, 1.5
BIAS = np.array([0, 0, 0, 0, 0, -0.2, 0.3])
SYNTHETIC = {"by_action_units": 16_000, "rendered": 16_000, "talking": 20_000}
YOUNG, OLDER = "20-29", ("30-39", "40-49", "50-59", "60-69", "more than 70")
CHUNK = 64
AGREEMENT = 0.04  # crop sizes between the mesh's landmarks and ours


class Teacher:
    """Intel's fine-tuned model and an earlier face network, each also on the mirror image.

    Their mean says how much is disgust and how much is fear. The rest is shared among the other
    five labels mostly as Intel's own logits say: FER+'s voters find anger only in a shout.
    """

    def __init__(self, xml: Path, tuned: Path, peer: Path, peer_bias: np.ndarray) -> None:
        self._tuned = SevenLabels(xml)
        self._tuned.load_state_dict(torch.load(tuned, "cpu"))
        self._tuned.to(loop.DEVICE, memory_format=torch.channels_last).eval()
        self._peer, self._peer_bias = FaceNetwork(peer.read_bytes()), peer_bias

    def read(self, faces: Sequence[Subject]) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities at a flat prior, and Intel's features."""
        crops = to_input([teacher_crop(face, face.crop_box) for face in faces])
        with torch.no_grad(), loop.autocast():
            pairs = zip(self._tuned(crops), self._tuned(crops.flip(3)), strict=True)
            seven, five, features = (((a + b) / 2).cpu().numpy() for a, b in pairs)
        greys = np.array([cut(face.grey, face.crop_box, CROP_SIDE) for face in faces])
        peer = (self._peer.run(greys) + self._peer.run(greys[..., ::-1].copy())) / 2
        both = log_softmax((seven + peer[:, EXPRESSION] + self._peer_bias) / 2, axis=1)
        known = both[:, : intel.LABEL_COUNT]
        shared = INTEL_SHARE * five / INTEL_TEMPERATURE + (1 - INTEL_SHARE) * known
        known[:] = log_softmax(shared, axis=1) + logsumexp(known, axis=1, keepdims=True)
        return softmax(both + BIAS, axis=1).astype(np.float32), features

    def teach(self, faces: Sequence[Subject]) -> list[Subject]:
        """The same faces with its labels, and without their colour."""
        chunks = [faces[start : start + CHUNK] for start in range(0, len(faces), CHUNK)]
        return [
            face._replace(taught=taught, features=features, colour=None)
            for chunk in tqdm(chunks, mininterval=20)
            for face, taught, features in zip(chunk, *self.read(chunk), strict=True)
        ]


def mesh_offsets(ferplus: Sequence[Subject]) -> np.ndarray:
    """How this mesh's landmarks lie beside the mean face, which users' model files depend on."""
    shapes = np.array(
        [f.crop_box.from_image(f.landmarks) for f in ferplus if f.landmarks is not None]
    )
    offsets = np.median(shapes.real, axis=0) + 1j * np.median(shapes.imag, axis=0) - MEAN_FACE
    offsets[60:] = offsets[60:].real  # closed lips must stay closed
    return (offsets - offsets[MIRRORED].conj()) / 2


def conformed(faces: Iterable[Subject], offsets: np.ndarray) -> list[Subject]:
    def conform(face: Subject) -> Subject:
        if face.landmarks is None:
            return face
        landmarks = face.landmarks - offsets * face.crop_box.axis
        return face._replace(landmarks=landmarks, crop_box=align(landmarks))

    return [conform(face) for face in faces]


def second_try(face: Subject, finder: FaceFinder, mesh: FaceMesh) -> Subject:
    """YuNet's points fail on screams and tilted heads; our own pipeline gives a better start."""
    if face.landmarks is None:
        for fit in finder.follow(face.grey, [face.crop_box]):
            found = mesh.fit(face.grey if face.colour is None else face.colour, fit.crop_box, 1)
            if found and abs(found.points - fit.landmarks).mean() < AGREEMENT * fit.crop_box.size:
                points = found.points
                return face._replace(
                    crop_box=align(points), landmarks=points, actions=found.actions
                )
    return face


def set_covered_aside(faces: dict[str, list[Subject]]) -> None:
    """Nothing else is known of a face with a hidden mouth, so those become a kind of their own."""
    names, hidden = subjects.covered_mouths(), []
    for kind in "ferplus", "portraits":
        hidden += [face for face in faces[kind] if face.name in names["covered"]]
        faces[kind] = [
            face._replace(covered=np.nan) if face.name in names["unsure"] else face
            for face in faces[kind]
            if face.name not in names["covered"] and face.name not in names["held_out"]
        ]
    faces["hidden"] = hidden


def even_out_age(faces: dict[str, list[Subject]], table: Path) -> None:
    """The teacher takes wrinkles for sadness, anger and disgust.

    So in each of FairFace's older groups, neutral gains what it takes to have the young adults'
    share of the faces that do not smile. Those over 60 also become a kind of their own.
    """
    with table.open(newline="") as file:
        ages = {Path(row["file"]).name: row["age"] for row in csv.DictReader(file)}
    portraits = faces["portraits"]

    def neutral_odds(age: str, gain: float = 1.0) -> float:
        taught = np.array(
            [f.taught for f in portraits if ages.get(f.name) == age and f.landmarks is not None]
        )
        taught[:, 0] *= gain
        shares = sharpened(taught / taught.sum(1, keepdims=True)).mean(0)
        return float(shares[0] / shares[2:].sum())

    wanted = neutral_odds(YOUNG)
    gains = {
        age: brentq(lambda g, age=age: neutral_odds(age, g) - wanted, 0.2, 20) for age in OLDER
    }
    print("Neutral's gain by age:", {age: round(gain, 2) for age, gain in gains.items()})
    for index, face in enumerate(portraits):
        if gain := gains.get(ages.get(face.name, "")):
            taught = face.taught.copy()
            taught[0] *= gain
            portraits[index] = face._replace(taught=taught / taught.sum())
    faces["elderly"] = [
        face
        for face in portraits
        if ages.get(face.name) in OLDER[-2:] and face.landmarks is not None
    ]


def synthesise(maker: Synthesiser, mesh: FaceMesh, offsets: np.ndarray) -> dict[str, list[Subject]]:
    def meshed(face: Subject) -> Subject:
        found = mesh.fit(face.grey, face.crop_box, passes=1)
        if found is None:
            return face
        return conformed([face._replace(landmarks=found.points, actions=found.actions)], offsets)[0]

    made = {
        "by_action_units": maker.expressions(SYNTHETIC["by_action_units"], rendered=False),
        "rendered": maker.expressions(SYNTHETIC["rendered"], rendered=True),
        "talking": maker.talkers(SYNTHETIC["talking"]),
    }
    return {
        kind: [meshed(face) for face in tqdm(faces, total=SYNTHETIC[kind], mininterval=20)]
        for kind, faces in made.items()
    }


def compress_features(faces: dict[str, list[Subject]]) -> None:
    """To their main components, of which the weak ones are made to count a little more."""
    sample = [face.features for kind in ("ferplus", "portraits") for face in faces[kind][::4]]
    pca = PCA(TEACHER_FEATURES, random_state=0).fit(sample)
    spreads = np.sqrt(pca.explained_variance_)
    scale = np.sqrt(spreads * spreads.mean())
    for kind, group in faces.items():
        rows = (pca.transform([face.features for face in group]) / scale).astype(np.float32)
        faces[kind] = [face._replace(features=row) for face, row in zip(group, rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"), help="labels and networks")
    parser.add_argument("--intel", type=Path, required=True, help="its .xml file")
    parser.add_argument("--peer", type=Path, required=True, help="an earlier face network")
    parser.add_argument("--mesh", type=Path, required=True, help="face_landmarker.task")
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    parser.add_argument("--muxspace", type=Path, required=True, help="the folder with data/")
    parser.add_argument("--ages", type=Path, required=True, help="fairface_label_train.csv")
    parser.add_argument("--masks", type=Path, required=True, help="COCO boxes of masked scenes")
    parser.add_argument("--head", type=Path, required=True, help="ICT-FaceKit's FaceXModel")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    run, split = args.run, read_split(args.ferplus, "train")
    prior = subjects.soft_labels(split).mean(0)
    teacher = Teacher(args.intel, run / "teacher.pt", args.peer, -np.log(prior))
    talker, scenes = corpus.load(run, "talker"), corpus.load(run, "scenes")
    real = {
        "ferplus": subjects.voted(corpus.load(run, "ferplus"), split),
        "portraits": subjects.all_faces(corpus.load(run, "portraits"))
        + subjects.listed(corpus.load(run, "muxspace"), args.muxspace),
        "talker": [face._replace(expression=ONE_HOT[0]) for face in subjects.all_faces(talker)],
    }
    offsets = mesh_offsets(real["ferplus"])
    mesh, finder = FaceMesh(args.mesh), FaceFinder(Settings())
    faces = {
        kind: teacher.teach(conformed((second_try(f, finder, mesh) for f in group), offsets))
        for kind, group in real.items()
    }
    set_covered_aside(faces)
    if not (run / "synthetic.pickle").exists():
        maker = Synthesiser(faces["ferplus"] + faces["portraits"], HeadModel(args.head), talker)
        corpus.save(synthesise(maker, mesh, offsets), run, "synthetic")
    faces |= {kind: teacher.teach(group) for kind, group in corpus.load(run, "synthetic").items()}
    compress_features(faces)
    even_out_age(faces, args.ages)
    faces["in_scenes"] = conformed(subjects.all_faces(scenes), offsets)
    faces["masked"] = conformed(subjects.masked(scenes, args.masks), offsets)
    corpus.save(faces, run, "faces")
    print({kind: len(group) for kind, group in faces.items()})


if __name__ == "__main__":
    main()

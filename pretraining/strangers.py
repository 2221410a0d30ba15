"""Write `strangers.npz`: how faces vary, so that `fer teach` can leave other people alone."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
import onnx
from scipy.ndimage import gaussian_filter
from sklearn.decomposition import PCA

from fer_ros import Settings
from fer_ros.faces.finder import FaceFinder
from fer_ros.methods import cnn, memory
from pretraining.ferplus import read_split

PICTURES = 6000
COMPONENTS = 128
BLUR = 1.0  # pattern pixels; so that a crop which is a little off has nearly the same key
RIDGE = 0.03  # of the mean variance; keeps features that strangers never use from counting alone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, default=Path("runs"))
    parser.add_argument("--ferplus", type=Path, required=True, help="the folder with FER+")
    args, finder = parser.parse_args(), FaceFinder(Settings())
    images = read_split(args.ferplus, "train").images[:PICTURES]
    fits = [finder.read_whole(image) for image in images]
    features = PCA().fit(np.array([fit.features for fit in fits], float))
    variances = features.explained_variance_
    spreads = variances + RIDGE * variances.mean()
    whitening = features.components_.T / np.sqrt(spreads * (variances / spreads).sum())
    patterns = PCA(COMPONENTS, svd_solver="full").fit([*map(memory.pattern_of, images, fits)])
    components = patterns.components_.reshape(-1, memory.SIDE, memory.SIDE)
    basis = gaussian_filter(components, (0, BLUR, BLUR)).reshape(COMPONENTS, -1).T
    graph = onnx.load_from_string(cnn.embedded_network()).graph
    layer = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    args.run.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        args.run / "strangers.npz",
        weights=layer["expression.weight"].T,
        bias=layer["expression.bias"],
        feature_mean=features.mean_,
        whitening=whitening.astype(np.float16),
        pattern_mean=patterns.mean_,
        pattern_basis=basis.astype(np.float16),
    )


if __name__ == "__main__":
    main()

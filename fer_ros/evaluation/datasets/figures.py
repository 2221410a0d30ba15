"""Pictures of what the two published methods see: a row for one face of each label."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.figure import Figure

from fer_ros.evaluation.datasets.papers import BLOCKS_AND_LEVELS
from fer_ros.methods.pattern_svm import Recipe
from fer_ros.methods.shape_texture import CROP_SIDE, REGIONS, fit_regions, prepare
from fer_ros.training.examples import Example, View
from fer_ros.training.shape_texture import build_aams


def _one_of_each(examples: Sequence[Example]) -> dict[str, View]:
    return {example.item.label: example.view for example in examples if example.view}


def averaged_faces(examples: Sequence[Example]) -> Figure:
    """A face of each label, as `pattern_svm` sees it with each block size and level."""
    faces = _one_of_each(examples)
    figure = Figure(figsize=(1.3 * len(BLOCKS_AND_LEVELS), 1.5 * len(faces)), layout="constrained")
    grid = figure.subplots(len(faces), len(BLOCKS_AND_LEVELS), squeeze=False)
    for row, (label, (image, fit)) in zip(grid, faces.items(), strict=True):
        row[0].set_ylabel(label)
        for axes, (block, level) in zip(row, BLOCKS_AND_LEVELS, strict=True):
            pattern = Recipe(block, level).pattern(image, fit.crop_box)
            axes.imshow(pattern, cmap="gray", interpolation="nearest")
            axes.set(xticks=[], yticks=[])
            axes.set_title(f"{block}x{block}, level {level}: {len(pattern)}", size=8)
    return figure


def fitted_shapes(examples: Sequence[Example], modes: int) -> Figure:
    """A face of each label, with the shapes that appearance models of so many modes fit to it."""
    aams = build_aams([prepare(*example.view) for example in examples if example.view], modes)
    faces = _one_of_each(examples)
    figure = Figure(figsize=(2.4 * len(faces), 2.9), layout="constrained")
    for axes, (label, view) in zip(figure.subplots(1, len(faces)), faces.items(), strict=True):
        face = prepare(*view)
        axes.imshow(face.grey, cmap="gray", extent=(0, CROP_SIDE, CROP_SIDE, 0))
        for name, parameters in fit_regions(aams, face).items():
            shape = aams[name].shape(parameters)[: len(REGIONS[name].landmarks)]
            axes.plot(shape.real, shape.imag, ".", label=name)
        axes.set(title=label, xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncol=len(REGIONS))
    return figure

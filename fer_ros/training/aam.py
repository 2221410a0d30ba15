"""Builds an Active Appearance Model, with all that its fit needs precomputed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull, Delaunay
from sklearn.utils.extmath import randomized_svd

from fer_ros.features.aam import SIMILARITY, Aam, sample

MARGIN = 4.0  # pixels around the landmarks, so that the mesh sees both sides of the outer edges
APPEARANCE_MODES = 30
START_ERROR = 0.5  # pixels by which a start is expected to be off
NOISE_PIXELS = 12.0  # neighbouring pixels err together, so this many count as one


def procrustes(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean shape, and each shape turned and scaled into that mean's tangent plane."""
    centred = shapes - shapes.mean(1, keepdims=True)
    mean = centred.mean(0)
    size = np.linalg.norm(mean)
    for _ in range(5):
        aligned = centred * size**2 / (centred @ mean.conj())[:, None]
        mean = aligned.mean(0) * size / np.linalg.norm(aligned.mean(0))
    return mean, centred * size**2 / (centred @ mean.conj())[:, None]


def _with_margin(mean: np.ndarray) -> np.ndarray:
    """Vertices x landmarks: the landmarks, then a ring that moves with the outermost of them."""
    count = len(mean)
    outermost = ConvexHull(_pairs(mean)).vertices
    edges = np.roll(mean[outermost], -1) - np.roll(mean[outermost], 1)
    outwards = -1j * MARGIN * edges / abs(edges)
    turn = mean.conj() / np.vdot(mean, mean)  # a shape's scale and rotation, as a product
    return np.vstack([np.eye(count), np.eye(count)[outermost] + np.outer(outwards, turn)])


def _shape_model(shapes: np.ndarray, modes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean, aligned = procrustes(shapes)
    variances, directions = np.linalg.eigh(np.cov((aligned - mean).view(float).T))
    variances, directions = variances[::-1], directions.T[::-1]
    if modes >= len(variances) or variances[modes - 1] < 1e-10 * variances[0]:
        raise ValueError(f"the examples' shapes do not vary in {modes} ways: ask for fewer modes")
    unit, flat = mean / np.linalg.norm(mean), np.full(len(mean), len(mean) ** -0.5)
    basis = np.vstack([unit, 1j * unit, flat, 1j * flat, directions[:modes].copy().view(complex)])
    return mean, basis, np.sqrt(variances[:modes])


def _warp(mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mesh's pixels as mixtures of its vertices, and the warp's slopes at each vertex."""
    mesh = Delaunay(_pairs(mean))
    reach = int(abs(mean).max()) + 1
    grid = np.mgrid[-reach:reach, -reach:reach].reshape(2, -1).T + 0.5
    triangles = mesh.find_simplex(grid)
    grid, triangles = grid[triangles >= 0], triangles[triangles >= 0]
    inverse, origin = mesh.transform[:, :2], mesh.transform[:, 2]
    two = np.einsum("pij,pj->pi", inverse[triangles], grid - origin[triangles])
    barycentric = np.zeros((len(grid), len(mean)), np.float32)
    np.put_along_axis(barycentric, mesh.simplices[triangles], np.c_[two, 1 - two.sum(1)], 1)
    # By area, or the slivers between closed lips would have the last word.
    slopes, areas = np.zeros((2, len(mean), len(mean))), np.zeros((len(mean), 1))
    for corners, matrix in zip(mesh.simplices, inverse, strict=True):
        if np.isfinite(matrix).all():
            area = 1 / abs(np.linalg.det(matrix))
            gradients = np.vstack([matrix, -matrix.sum(0)]).T
            slopes[:, corners[:, None], corners] += area * gradients[:, None]
            areas[corners] += area
    return barycentric, slopes / areas


def _template_gradient(positions: np.ndarray, template: np.ndarray) -> np.ndarray:
    """Complex, by central differences; zero where a neighbour lies outside the mesh."""
    columns, rows = (
        np.floor(_pairs(positions - positions.real.min() - 1j * positions.imag.min()) + 1.5)
        .astype(int)
        .T
    )
    picture = np.full((rows.max() + 2, columns.max() + 2), np.nan)
    picture[rows, columns] = template
    down, across = np.nan_to_num(np.gradient(picture))
    return (across + 1j * down)[rows, columns]


def build_aam(greys: Sequence[np.ndarray], landmarks: np.ndarray, modes: int) -> Aam:
    """From pictures and, for each, the same region's landmarks as complex pixels."""
    from_landmarks = _with_margin(procrustes(landmarks)[0])
    shapes = landmarks @ from_landmarks.T
    mean, basis, deviations = _shape_model(shapes, modes)
    barycentric, slopes = _warp(mean)

    positions = (shapes @ barycentric.T).astype(np.complex64)
    textures = np.array(
        [sample(grey.astype(np.float32), at) for grey, at in zip(greys, positions, strict=True)]
    )
    template = textures.mean(0)
    count = min(APPEARANCE_MODES, len(textures) // 3)
    _, singular, appearance = randomized_svd(textures - template, count, random_state=0)
    variances = singular**2 / len(textures)
    noise = NOISE_PIXELS * max(textures.var(0).sum() - variances.sum(), 1e-3) / len(template)

    gradient = _template_gradient(barycentric @ mean, template)
    steepest = (gradient.conj() * (basis @ barycentric.T)).real
    # Each appearance mode is projected out as far as it really varies. Taking them out wholly
    # would take most of the edges' movement with them.
    shares = variances / (variances + noise)
    projected = (steepest - (steepest @ appearance.T * shares) @ appearance) / noise
    prior = np.eye(SIMILARITY + modes) / (START_ERROR**2 * len(mean))
    inverse_hessian = np.linalg.inv(projected @ steepest.T + prior)
    return Aam(
        mean,
        basis,
        deviations,
        from_landmarks,
        barycentric,
        slopes,
        template,
        (inverse_hessian @ projected).astype(np.float32),
        inverse_hessian @ prior,
    )


def _pairs(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real, points.imag])

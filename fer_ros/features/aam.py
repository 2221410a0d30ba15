"""An Active Appearance Model, fitted by the project-out inverse compositional algorithm.

Shapes are complex vectors of mesh vertices. Matthews and Baker, "Active Appearance Models
Revisited" (2004), describe the algorithm; `fer_ros.training.aam` builds the arrays.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

SIMILARITY = 4  # the first parameters: scale, rotation, x and y
MAX_STEPS = 8
CONVERGED = 0.05  # pixels that the vertices still move


def sample(grey: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A float32 picture's values at complex64 positions, less their mean, at unit length."""
    indices = (positions - np.complex64(0.5 + 0.5j)).view(np.float32).reshape(1, -1, 2)
    values = cv2.remap(grey, indices, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
    values -= values.sum() / len(values)
    return values / (np.sqrt(values @ values) + 1e-6)


class Aam(NamedTuple):
    """An active appearance model, with all that its fit needs."""

    mean_shape: np.ndarray  # vertices, centred on zero
    basis: np.ndarray  # parameters x vertices, orthonormal: SIMILARITY, then the shape modes
    deviations: np.ndarray  # of the training shapes along each mode
    from_landmarks: np.ndarray  # vertices x landmarks; the first vertices are the landmarks
    barycentric: np.ndarray  # pixels x vertices: the piecewise-affine warp
    slopes: np.ndarray  # 2 x vertices x vertices: the warp's mean derivative about each vertex
    template: np.ndarray  # the mean appearance
    descent: np.ndarray  # parameters x pixels: the inverse Hessian times the steepest descent
    restraint: np.ndarray  # parameters x parameters: the inverse Hessian times the prior

    def shape(self, parameters: np.ndarray) -> np.ndarray:
        """The modes deform the mean shape, and the similarity then places it."""
        turn, shift = self._placing(parameters)
        return turn * (self.mean_shape + parameters[SIMILARITY:] @ self.basis[SIMILARITY:]) + shift

    def parameters(self, shape: np.ndarray) -> np.ndarray:
        """Of the model's nearest shape."""
        # The modes are orthogonal to the similarity, so each can be read off by itself.
        products = self.basis.conj() @ (shape - self.mean_shape)
        turn, _ = self._placing(products.real)
        products[SIMILARITY:] /= turn
        return products.real

    def texture(self, grey: np.ndarray, shape: np.ndarray) -> np.ndarray:
        """What lies under the shape, warped onto the mean shape."""
        pairs = shape.astype(np.complex64).view(np.float32).reshape(-1, 2)
        return sample(grey, (self.barycentric @ pairs).view(np.complex64)[:, 0])

    def fit(self, grey: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The parameters that best explain a float32 picture, from those of a rough start."""
        parameters = start
        for _ in range(MAX_STEPS):
            shape = self.shape(parameters)
            error = self.texture(grey, shape) - self.template
            step = self.descent @ error + self.restraint @ (parameters - start)
            # The step warps the template. Its inverse is composed with the present warp.
            moves = step @ self.basis
            along_x, along_y = self.slopes @ shape
            parameters = self.parameters(shape - along_x * moves.real - along_y * moves.imag)
            if step @ step < CONVERGED**2 * len(shape):
                break
        return parameters

    def _placing(self, parameters: np.ndarray) -> tuple[complex, complex]:
        scale, rotation, x, y = parameters[:SIMILARITY].tolist()
        size = abs(self.mean_shape[0] / self.basis[0, 0])
        return 1 + complex(scale, rotation) / size, complex(x, y) * self.basis[2, 0].real

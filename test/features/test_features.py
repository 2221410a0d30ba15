import numpy as np
import pytest

from fer_ros.features.adaptive_median import adaptive_median
from fer_ros.features.glcm import texture_features
from fer_ros.features.pattern_averaging import pattern_average

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("block", "sides"), [(2, [99, 49, 24]), (3, [66, 21, 6]), (4, [49, 12, 2])]
)
def test_pattern_averaging_gives_the_papers_sizes_and_the_blocks_means(block, sides):
    picture = RANDOM.integers(256, size=(200, 200), dtype=np.uint8)
    for level, side in enumerate(sides, 1):
        step = block**level
        means = picture[: side * step, : side * step].reshape(side, step, side, step).mean((1, 3))
        np.testing.assert_allclose(pattern_average(picture, block, level), means, atol=1e-3)


def test_the_adaptive_median_equals_the_textbooks_loop():
    picture = RANDOM.integers(90, 110, size=(24, 24), dtype=np.uint8)
    picture[RANDOM.random(picture.shape) < 0.3] = 255
    picture[RANDOM.random(picture.shape) < 0.3] = 0
    padded, expected, windows = np.pad(picture, 3, "edge"), picture.copy(), set()
    for y, x in np.ndindex(picture.shape):
        for reach in 1, 2, 3:
            window = padded[y + 3 - reach : y + 4 + reach, x + 3 - reach : x + 4 + reach]
            expected[y, x] = median = np.median(window)
            if window.min() < median < window.max():
                expected[y, x] = (
                    picture[y, x] if window.min() < picture[y, x] < window.max() else median
                )
                break
        windows.add(reach)
    assert windows == {1, 2, 3}
    np.testing.assert_array_equal(adaptive_median(picture), expected)


def test_texture_features_of_stripes():
    stripes = np.tile(np.array([[0], [255]], np.uint8), (8, 8))
    assert texture_features(stripes, 4, 1, np.pi / 2) == pytest.approx([0.5, 0.1, 9, -1])

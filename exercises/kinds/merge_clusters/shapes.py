"""Shapes that k-means splits incorrectly, sampled in batches.

A position is a complex number, and the unit is about the length of one initial cluster.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from reference.arrays import Floats, Ints

ShapeName: TypeAlias = Literal["elongated", "curved", "unequal"]
GAP = 0.75  # between neighbouring bands or arcs
ARC = 1.1 * np.pi
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


class Outline(NamedTuple):
    positions: NDArray[np.complex128]  # (n,), evenly spaced
    labels: Ints  # (n,), the shape that each is part of


def _distribute_points(n: int, lengths: Floats) -> tuple[Ints, Floats]:
    """Space `n` points evenly over lines of `lengths`. Return each one's line, and its offset from 0 to 1."""
    ends = lengths.cumsum()
    along = (np.arange(n) + 0.5) / n * ends[-1]
    line = np.searchsorted(ends, along)
    return line, 1 - (ends[line] - along) / lengths[line]


def _build_bands(n: int, k: int, start: int) -> Outline:
    """Return `k` long parallel bands."""
    band, along = _distribute_points(n, np.ones(k))
    return Outline(along * max(start / k, 2.2) + 1j * GAP * band, band)


def _build_arcs(n: int, k: int, start: int) -> Outline:
    """Return `k` concentric arcs."""
    radii: Floats = GAP * np.arange(k, dtype=float)
    radii += max((start / ARC - radii.sum()) / k, 0.3)
    arc, along = _distribute_points(n, radii)
    return Outline(radii[arc] * np.exp(1j * ARC * along), arc)


def _build_unequal_discs(n: int, k: int, start: int) -> Outline:
    """Return a wide disc on a Fermat spiral, with `k` - 1 small discs just outside it."""
    small = max(2, n // (4 * k))
    large = max(n - small * (k - 1), 1)
    indices = np.arange(n)
    labels = np.where(indices < large, 0, (indices - large) // small + 1)
    area_fraction = np.where(labels == 0, (indices + 0.5) / large, ((indices - large) % small + 0.5) / small / 30)
    centroids = np.where(labels == 0, 0, 1.75 * np.exp(2j * np.pi * labels / max(k - 1, 1)))
    return Outline((centroids + area_fraction**0.5 * np.exp(1j * GOLDEN_ANGLE * indices)) * 0.4 * start**0.5, labels)


OUTLINES: dict[ShapeName, Callable[[int, int, int], Outline]] = {
    "elongated": _build_bands,
    "curved": _build_arcs,
    "unequal": _build_unequal_discs,
}


def sample_points(outline: Outline, jitter: float, grid: int, size: int, rng: Generator) -> Floats:
    """Return (size, n, 2) integer coordinates from 1 to `grid`: `outline` with noise, randomly rotated."""
    noise = rng.uniform(-jitter, jitter, (2, size, len(outline.positions)))
    rotated = (outline.positions + noise[0] + 1j * noise[1]) * np.exp(2j * np.pi * rng.random((size, 1)))
    points = np.stack([rotated.real, rotated.imag], axis=-1)
    points -= points.min(axis=1, keepdims=True)
    fitted: Floats = np.rint(points / points.max(axis=(1, 2), keepdims=True) * (grid - 1)) + 1
    return fitted

"""Arithmetic on vectors that both models and search use."""

import numpy as np
import simsimd
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Quantized = NDArray[np.int8]


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def quantize(vectors: Vectors) -> Quantized:
    """Small whole numbers add up exactly in float32, so no cosine depends on the order of a matrix."""
    peaks = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.asarray(np.rint(vectors * (127 / peaks)), np.int8)


def inverse_lengths(quantized: Quantized | Vectors) -> Vectors:
    whole = quantized.astype(np.float32, copy=False)
    return np.asarray(1 / np.sqrt(np.maximum(np.einsum("...i,...i", whole, whole), 1)), np.float32)


def dots(probes: Quantized, vectors: Quantized) -> Vectors:
    """A row for each of several probes, or the one probe's."""
    shape = (*probes.shape[:-1], len(vectors))
    if not probes.size or not vectors.size:
        return np.zeros(shape, np.float32)
    # Not with `out=`: SimSIMD 6.5 then gives up a reference to None, and Python 3.11 aborts when those run out.
    products = simsimd.cdist(np.atleast_2d(probes), vectors, metric="dot", out_dtype="float32")
    return np.asarray(products).reshape(shape)

"""Turns an encoder's weights into an 8-bit graph, once, in a process of its own.

That keeps 200 MB out of the server, and the work gets done even if the session that began it ends.
"""

import pickle
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from inkwell.index.models.bert_graph import build
from inkwell.index.models.files import ModelFiles, UnusableModel
from inkwell.index.models.networks import bert_tensors, open_session, token_table
from inkwell.index.models.vectors import Vectors, unit

_LEAST_AGREEMENT = 0.97  # the cosine of the 8-bit graph's vector with the exact one


def convert(files: ModelFiles, probes: list[list[int]]) -> bytes:
    """A model that 8 bits would distort, as the `probes` show, stays in 32."""
    tensors = bert_tensors(files.weights)
    table = token_table(tensors)

    def vectors(graph: bytes) -> Vectors:
        session = open_session(graph)
        return unit(np.array([session.run(None, {"tokens": table[ids]})[0] for ids in probes]))

    exact, small = (build(tensors, files.settings, quantized=quantized) for quantized in (False, True))
    return small if (vectors(exact) * vectors(small)).sum(axis=1).min() >= _LEAST_AGREEMENT else exact


def _keep(path: Path, graph: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        path.with_suffix(".partial").write_bytes(graph)
        path.with_suffix(".partial").replace(path)


def _main() -> None:
    files, probes, cached = pickle.load(sys.stdin.buffer)
    try:
        graph = convert(files, probes)
    except UnusableModel as error:
        sys.exit(str(error))
    with suppress(OSError):  # with a read-only cache, each start converts
        _keep(cached, graph)
    sys.stdout.buffer.write(graph)


if __name__ == "__main__":
    _main()

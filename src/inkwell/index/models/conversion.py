"""Turns an encoder's weights into an 8-bit graph, once, in a process of its own.

That keeps 200 MB out of the server, and the work gets done even if the session that began it ends.
"""

import os
import pickle
import sys
from contextlib import ExitStack, suppress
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


def _kept(path: Path) -> bytes | None:
    with suppress(Exception):  # absent or damaged; onnxruntime's errors share no narrower class
        open_session(graph := path.read_bytes())
        return graph
    return None


def _keep(path: Path, graph: bytes) -> None:
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            file.write(graph)
            file.flush()
            os.fsync(file.fileno())  # weights that a power cut left as zeros would load
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _graph(files: ModelFiles, probes: list[list[int]], cached: Path) -> bytes:
    # Windows that waited for one download all arrive here at once, and one conversion serves them all.
    with ExitStack() as turn:
        try:
            cached.parent.mkdir(parents=True, exist_ok=True)
            turn.enter_context(FileLock(cached.with_suffix(".lock")))
        except OSError:  # with a read-only cache, each start converts
            return convert(files, probes)
        if not (graph := _kept(cached)):
            graph = convert(files, probes)
            with suppress(OSError):
                _keep(cached, graph)
        return graph


def _main() -> None:
    try:
        sys.stdout.buffer.write(_graph(*pickle.load(sys.stdin.buffer)))
    except UnusableModel as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main()

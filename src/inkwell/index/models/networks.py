"""The two forms in which an encoder's network comes: an ONNX file, or weights that are made into one."""

import logging
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime

from inkwell.index.models.cores import usable_cores
from inkwell.index.models.files import ModelFiles, UnusableModel, converted_folder
from inkwell.index.models.tensors import Rows, Tensor, read_tensors
from inkwell.index.models.vectors import Vectors, unit

log = logging.getLogger(__name__)

_GRAPH_FORMAT = 1  # raise it whenever bert_graph builds something else
_MOST_BYTES_HELD_TWICE = 32 * 1024**2
_FAMILY_PREFIX = re.compile(r"^(?:bert|roberta)\.")
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


class PublishedGraph:
    def __init__(self, files: ModelFiles) -> None:
        self._session = open_session(files.weights)
        self._inputs = [needed.name for needed in self._session.get_inputs()]
        outputs = [offered.name for offered in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._first_token_only = bool(files.settings.get("pooling_mode_cls_token"))

    def __call__(self, ids: list[int], urgent: bool = False) -> Vectors:
        tokens = np.array([ids], np.int64)
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states = self._session.run([self._output], {name: known[name] for name in self._inputs})[0][0]
        if states.ndim == 2:
            states = states[0] if self._first_token_only else states.mean(axis=0)
        return unit(states)


class ConvertedGraph:
    def __init__(self, files: ModelFiles, identity: str, probes: list[list[int]], *, bulk: bool) -> None:
        self._table = token_table(bert_tensors(files.weights))
        cached = converted_folder() / f"{identity}-{_GRAPH_FORMAT}.onnx"
        graph: Path | bytes = cached
        try:
            self._session, size = open_session(cached), cached.stat().st_size
        except Exception:  # absent or damaged; onnxruntime's errors share no narrower class
            log.info("Converting the model's weights into %s", cached)
            graph = _convert(files, probes, cached)
            self._session, size = open_session(graph), len(graph)
        # Two threads give the same vector sooner, but for a third more work. A session's number of them is fixed.
        worth_two = not bulk and size <= _MOST_BYTES_HELD_TWICE and usable_cores() > 1
        self._urgent_session = open_session(graph, threads=2) if worth_two else self._session

    def __call__(self, ids: list[int], urgent: bool = False) -> Vectors:
        session = self._urgent_session if urgent else self._session
        return unit(session.run(None, {"tokens": self._table[ids]})[0])


def bert_tensors(weights: Path) -> dict[str, Tensor]:
    """Under the names that a bare encoder gives them today."""
    tensors = {}
    for name, tensor in read_tensors(weights).items():
        start, dot, last = _FAMILY_PREFIX.sub("", name).rpartition(".")
        tensors[start + dot + _OLD_NAMES.get(last, last)] = tensor
    return tensors


def token_table(tensors: dict[str, Tensor]) -> Rows:
    if not (table := tensors.get("embeddings.word_embeddings.weight")):
        raise UnusableModel("its weights hold no table of token vectors")
    return Rows(table)


def open_session(graph: Path | bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # A thread that spins while it waits would take a core from other requests.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _convert(files: ModelFiles, probes: list[list[int]], cached: Path) -> bytes:
    # -P, as the working directory is the user's project, and nothing there may be imported.
    command = [sys.executable, "-P", "-m", "inkwell.index.models.conversion"]
    done = subprocess.run(command, input=pickle.dumps((files, probes, cached)), capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnusableModel(cause or f"converting it ended with status {done.returncode}")
    return done.stdout

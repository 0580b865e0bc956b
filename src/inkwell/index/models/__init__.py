"""Embedding models. Importing this package loads no runtime and no model."""

import os

from inkwell.index.models.embedder import Embedder
from inkwell.index.models.loader import ModelLoader

# onnxruntime reports to its makers from the moment it is imported, before its own switch can be called.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# The hub's client would tell the hub which agent has started us.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__all__ = ["Embedder", "ModelLoader"]

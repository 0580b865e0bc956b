"""Real embedding models for tests."""

from importlib.util import find_spec
from pathlib import Path

from inkwell.settings import DEFAULT_MODELS

DEFAULT_MODEL = DEFAULT_MODELS.split(",")[0]
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"


def write_static_model(folder):
    """A Model2Vec folder from the token vectors that the wordllama package ships, so it needs no download."""
    from model2vec import StaticModel
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    shipped = Path(find_spec("wordllama").submodule_search_locations[0])
    tensors = load_file(next(shipped.glob("weights/l2_supercat_256*")))
    tokenizer = Tokenizer.from_file(str(next(shipped.glob("tokenizers/l2_supercat*.json"))))
    StaticModel(tensors.popitem()[1].astype("float32"), tokenizer, normalize=True).save_pretrained(folder)

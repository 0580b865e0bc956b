"""The yardstick: LanceDB's indexed hybrid search, on the same texts with the same model."""

import os
import time
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.labelled import id_of
from benchmarks.scale.figures import Measured
from benchmarks.scale.memories import Memory
from benchmarks.scoring import Answer, milliseconds, mrr, p95
from inkwell.index.models import ModelLoader

_BATCH = 1024


def measure(memory: Memory) -> Measured:
    os.environ.setdefault(
        "LANCEDB_LOG", "error"
    )  # or each hybrid search warns of a column that it adds itself
    # Late, as only this part needs benchmarks/requirements.txt.
    import lancedb
    import pyarrow as pa
    from lancedb.index import FTS, IvfPq

    facts = memory.sets.facts("team") + memory.sets.haystack(memory.size)
    keys, texts = [fact.key for fact in facts], [f"{fact.title}\n{fact.content}" for fact in facts]
    del facts
    if not (model := ModelLoader(memory.model).wait()):
        raise RuntimeError(f"{memory.model} did not load.")
    started = time.perf_counter()
    vectors = np.concatenate([model.embed(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
    yield "embedding alone s", time.perf_counter() - started
    with TemporaryDirectory(dir=memory.data.parent) as folder:
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), model.width)
        table = lancedb.connect(folder).create_table(
            "entries", pa.table({"key": keys, "text": texts, "vector": column})
        )
        started = time.perf_counter()
        table.create_index("vector", config=IvfPq(distance_type="cosine"))
        table.create_index("text", config=FTS())
        yield "LanceDB's two indexes s", time.perf_counter() - started

        def search(query: str) -> list[dict]:
            hybrid = table.search(query_type="hybrid").vector(model.ask(query)).text(query)
            return hybrid.distance_type("cosine").select(["key", "text"]).limit(10).to_list()

        # This first round also fills its caches, which it fills only as it is asked.
        answers = [
            Answer(question, [id_of(hit["key"]) for hit in search(question.query)])
            for question in memory.sets.questions("team")
        ]
        timings = [milliseconds(search, query) for query in memory.queries]
        yield "LanceDB's search p50 ms", median(timings)
        yield "LanceDB's search p95 ms", p95(timings)
        yield "LanceDB's MRR@10", mrr(answers)

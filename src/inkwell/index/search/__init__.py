"""Hybrid search over one memory: keywords, meaning, and exact titles and tags."""

from inkwell.index.search.index import SearchIndex
from inkwell.index.search.records import Document, Hit, Neighbour, Ranking

__all__ = ["Document", "Hit", "Neighbour", "Ranking", "SearchIndex"]

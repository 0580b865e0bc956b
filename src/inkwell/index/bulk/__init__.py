"""Embedding a backlog and writing packs. This runs in a helper process, a moment at a time; see memory/bulk.py."""

"""How long a client waits."""

import random
import time
from dataclasses import replace
from datetime import date, timedelta

import click

from benchmarks.clients import HttpClient, StdioClient
from benchmarks.labelled import Fact
from benchmarks.scoring import milliseconds

_DAYS = [str(date(2025, 1, 1) + timedelta(day)) for day in range(365)]
_LONGEST_PAUSE, _SILENT_SECONDS, _PATIENCE_SECONDS = 1, 15, 900


def dated(facts: list[Fact], seed: int = 0) -> list[Fact]:
    """As in a memory that agents wrote, where each hit is compared with later entries."""
    chance = random.Random(seed)
    return [replace(fact, valid_at=chance.choice(_DAYS)) for fact in facts]


def wait_for_model(server: StdioClient | HttpClient, model: str) -> None:
    """Also for the check of the folder and for missing vectors. It asks ever more seldom, as they give way to it."""
    started = told = time.monotonic()
    while model != "none" and (reason := server.call("search", query="ready").get("degraded")):
        waited = time.monotonic() - started
        if "could be loaded" in reason or waited > _PATIENCE_SECONDS:
            raise RuntimeError(f"Search with {model} stays degraded: {reason}")
        if time.monotonic() - told > _SILENT_SECONDS:
            told = time.monotonic()
            click.echo(f"Waiting: {reason}", err=True)
        time.sleep(min(0.02 + waited / 5, _LONGEST_PAUSE))


def time_searches(server: StdioClient | HttpClient, queries: list[str]) -> list[float]:
    return [milliseconds(server.call, "search", query=query) for query in queries]


def time_writes(server: StdioClient, facts: list[Fact]) -> list[float]:
    return [milliseconds(server.call, "remember", **as_idea(fact)) for fact in facts]


def as_idea(fact: Fact) -> dict:
    """The arguments of `remember`. This type asks for no hub and no labels."""
    return {"title": fact.title, "content": fact.content, "tags": fact.tags, "entry_type": "idea"}

"""What the keyword channel finds by itself: these bases have no model."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from inkwell.index.search import tables
from inkwell.index.search.analysis import term_text, terms
from tests.support.memory import Memory

FINDS = {
    "node-01": "The scheduler runs on node-01 since March.",
    "node-02": "The scheduler runs on node-02 since March.",
    "don't": "Please don’t restart by hand.",
    "C++": "The engine is written in C++ throughout.",
    "C#": "The engine is written in C# throughout.",
    "a/b": "Every a/b experiment needs an owner.",
    "1.0.21": "Pinned to 1.0.21 for now.",
    "21.0.1": "Pinned to 21.0.1 for now.",
    '"open': "Leave the window open overnight.",
    "NOT": "Columns are declared NOT NULL.",
    "why?": "Nobody knows why it works.",
    "NEAR(tea*, ^pot) OR col:umn": "A teapot stands near the column.",
    "部署": "今天讨论了部署方案",
    "猫": "办公室里有一只猫",
    "データベース": "本番のデータベースを再起動した",
    "배포": "금요일에는 배포를 하지 않는다",
    "ฐานข้อมูล": "เราสำรองฐานข้อมูลทุกคืน",
    "किताब": "यह किताब बहुत अच्छी है",
    "कातिब": "वह एक कातिब था",
    "configuracao": "A configuração fica no cofre.",
    "strasse": "Das Büro liegt an der Straße.",
    "ｐｙｔｈｏｎ": "Scripts use Python.",
    "серверами": "Мы перезапустили сервер ночью",
    "елка": "В офисе стоит ёлка",
    "كتب": "كَتَبَ الولد الدرس",
    "Rechnungen": "Jede Rechnung wird archiviert.",
    "kitaplarda": "Bu kitaplar rafta duruyor.",
    "retried": "Workers retry twice.",
    "member id": "Consumers fail with UnknownMemberId.",
    "unknownmemberid": "Consumers fail with UnknownMemberId.",
    "pg-ro.billing.lan": "Tunnel to pg-ro.billing.lan:5432 first.",
    "kubernets": "Everything runs on Kubernetes.",
    "Where do flamingos archive the quarterly receipts?": "Quarterly receipts go to the basement.",
    "Где фламинго хранит квартальные отчёты?": "Квартальные отчёты лежат в подвале",
    "火烈鸟的季度报告放在哪里？": "季度报告放在地下室",
}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    with closing(Memory(tmp_path_factory.mktemp("keywords"))) as memory:
        yield memory, {text: memory.add("Entry", text) for text in dict.fromkeys(FINDS.values())}


@pytest.mark.parametrize("query", FINDS)
def test_the_entry_comes_first(base, query):
    memory, ids = base
    assert memory.found(query)[0] == ids[FINDS[query]]


@settings(max_examples=150)
@given(st.text(min_size=1, max_size=60).filter(str.strip))
@example("*")
@example("-")
@example('" ""')
@example("İ ǅ ﷺ ㍿")
def test_no_query_is_an_error(base, query):
    reply = base[0].search(f"{query}.")
    assert reply["count"] == len(reply["results"])


@settings(max_examples=200)
@given(st.text(max_size=80))
def test_fts5_splits_the_analysed_text_into_the_same_terms(text):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(";".join(tables.SCHEMA))
        db.execute("INSERT INTO search_terms VALUES (?)", (term_text(text),))
        assert [term for (term,) in db.execute("SELECT term FROM search_postings ORDER BY offset")] == terms(
            text
        )


def test_a_query_of_the_greatest_length_finds_its_one_known_word(base):
    memory, ids = base
    query = " ".join(f"zq{number}" for number in range(330)) + " basement"
    assert memory.found(query) == [ids["Quarterly receipts go to the basement."]]


def test_an_identifier_is_not_corrected_to_another(memory):
    memory.add("Outage", "See INC2291.")
    assert memory.found("INC2292") == []


def test_a_word_that_was_just_stored_corrects_a_typo_and_a_forgotten_one_does_not(memory):
    memory.add("First", "Something else.")
    assert memory.found("zeppelim") == []
    added = memory.add("Second", "The zeppelin is late.")
    assert memory.found("zeppelim") == [added]
    memory.forget(added)
    assert memory.found("zeppelim") == []


def test_link_targets_and_template_labels_match_nothing(memory):
    target = memory.add("Target", "Plain.")
    linking = memory.add("Linking", f"**Symptom:** See [the giraffe](kb://{target}#caused-by).")
    assert memory.found("symptom") == memory.found("caused") == []
    assert memory.found(target[:8]) == [target]
    assert memory.found("giraffe") == [linking]


def test_a_phrase_beats_the_same_words_apart(memory):
    phrase = memory.add("One", "The cold start hurts a busy morning.")
    memory.add("Two", "The start hurts a cold busy morning.")
    first, second = memory.search("cold start")["results"]
    assert first["id"] == phrase and first["score"] > second["score"]


def test_words_close_together_beat_the_same_words_far_apart(memory):
    padding = "filler " * 80
    close = memory.add("One", f"{padding} lemon and a walrus")
    memory.add("Two", f"lemon {padding} and a walrus")
    first, second = memory.search("walrus lemon")["results"]
    assert first["id"] == close and first["score"] > second["score"]


def test_naming_a_project_favours_its_members(memory):
    members = {
        name: memory.add("Rolling back", "Redeploy the last tag.", part_of=[memory.hub(name)])
        for name in ("Osprey", "Badger")
    }
    for name, member in members.items():
        assert memory.found(f"{name} rolling back")[0] == member


def test_a_tag_beats_a_passing_mention(memory):
    tagged = memory.add("One", "Slow at noon.", tags=["redis"])
    memory.add("Two", "Redis at noon.", tags=["slow"])
    first, second = memory.search("redis")["results"]
    assert first["id"] == tagged and first["score"] > second["score"]

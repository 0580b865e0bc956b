"""Which drafts are refused as repeats, listed as near, or left alone."""

import pytest

from benchmarks.labelled import Sets
from inkwell.index.search.likeness import Wording
from tests.search.rewordings import REWORDINGS
from tests.support.memory import refused


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The cache is flushed on every deploy", "On every deploy, we flush the cache."),
        ("Rate-limit the webhooks", "Webhooks are rate limited"),
        ("Don't deploy on Fridays", "On Friday, do not deploy"),
        ("Workers retry 3 times on port 80", "On port 80, workers retry 3 times"),
        ("Сервер перезапускают ночью", "Ночью серверы перезапускают"),
        ("We run Redis and Kafka", "We run Kafka and Redis"),
        ("周五不部署", "不部署，周五"),
        ("Keep `.env` under 1,000 lines", "Under 1,000 lines, keep **the** .env"),
        ("Run the billing service and auth", "Run auth and the billing service"),
        ("We use it daily: Redis, Kafka, Postgres", "Postgres, Kafka, Redis: we use it daily"),
    ],
)
def test_another_order_or_form_is_stored_and_the_first_is_named(memory, one, other):
    first = memory.add("One", one)
    reply = memory.remember("Other", other)
    assert (reply["action"], reply["possible_duplicates"][0]["id"]) == ("created", first)


@pytest.mark.parametrize(
    "again", ["Flush the caf\u00e9 cache.\nThen wait.", "Flush  the cafe\u0301 cache. \n\n\nThen wait.\n"]
)
def test_the_same_text_is_refused_however_it_is_spaced(memory, again):
    first = memory.add("Cache", "Flush the caf\u00e9 cache.\nThen wait.")
    with refused("duplicate") as error:
        memory.remember("Flush the cache", again)
    assert error.value.details["duplicate_of"] == first


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The timeout is 30 seconds", "The timeout is 60 seconds"),
        ("The timeout is 1.5 seconds", "The timeout is 5.1 seconds"),
        ("**Allowed:** force-push to feature branches", "**Forbidden:** force-push to feature branches"),
        ("if ready:\n  start()\n  stop()", "if ready:\n  start()\nstop()"),
        ("Ana owns billing", "Ben owns billing"),
        ("Deploy on Fridays", "Don't deploy on Fridays"),
        ("Enable the cache", "Disable the cache"),
        ("You may squash commits", "You must squash commits"),
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("Prefer Go over Rust", "Prefer Rust over Go"),
        ("Copy from staging to production", "Copy from production to staging"),
        ("Migrate before deploying", "Deploy before migrating"),
        ("The pool has min 2 and max 5", "The pool has min 5 and max 2"),
        (
            "Staging uses port 80 and production uses port 81",
            "Staging uses port 81 and production uses port 80",
        ),
        ("Alert when load > 5", "Alert when load < 5"),
        ("The offset is 5", "The offset is -5"),
        ("Run rm -r there", "Run rm -R there"),
        ("The engine uses C", "The engine uses C++"),
        ("See [the docs](https://a.example)", "See [the docs](https://b.example)"),
        ("周五部署", "周五不部署"),
        ("Squash merges 👍", "Squash merges 👎"),
        ("Use plan A", "Use plan I"),
        ("Redis was the queue", "Redis is the queue"),
        ("Ask IT for access", "Ask for access"),
        ("Billing calls auth", "Auth calls billing"),
        ("Primary is Frankfurt, replica is Dublin", "Primary is Dublin, replica is Frankfurt"),
        ("The limit is 1,000 rows", "The limit is 1,000,000 rows"),
        ("Cron 0 5 * * 0", "Cron 0 5 * * *"),
        ("Cron 0 5 * * *", "Cron 0 * 5 * *"),
        ("Wait 5 s", "Wait .5 s"),
        ("Delete /build", "Delete build"),
        ("Ignore .env", "Ignore env"),
        ("Ignore *.log", "Ignore .log"),
        ("Use ../config", "Use ./config"),
        ("Pass --force", "Pass force"),
        ("Stop if !ready", "Stop if ready"),
        ("Sort by _id", "Sort by id"),
        ("The limit is 5 Mb", "The limit is 5 MB"),
        ("The area is 10²", "The area is 102"),
        ("Scale by x * y", "Scale by x / y"),
        ("端口是八零", "端口是零八"),
        ("I own billing", "You own billing"),
        ("The billing service calls auth", "Auth calls the billing service"),
        ("Ana Ruiz manages Ben Cole", "Ben Cole manages Ana Ruiz"),
        ("张三管理李四", "李四管理张三"),
        (f"The digest is {'a1' * 40}b", f"The digest is {'a1' * 40}c"),
    ],
)
def test_one_change_makes_another_fact(one, other):
    assert not Wording("Rule", one, ()).repeats(Wording("Rule", other, ()))


def test_a_bold_label_of_the_writers_own_makes_another_fact(memory):
    memory.add("Force-push", "**Allowed:** force-push to feature branches")
    assert (
        memory.remember("The force-push", "**Forbidden:** force-push to feature branches")["action"]
        == "created"
    )


def test_one_text_under_titles_that_name_different_things_is_two_facts():
    def repeats(title, other):
        text = "Drain the node, reboot it, and watch the dashboard until it rejoins."
        return Wording(title, text, ()).repeats(Wording(other, text, ()))

    assert not repeats("Runbook for staging", "Runbook for production")
    assert not repeats("Runbook for staging", "Runbook for staging 2")
    assert not repeats("Runbook for staging", "Runbook")
    assert not repeats("Runbook for cluster A", "Runbook for cluster B")
    assert repeats("Runbook for staging", "The runbook for staging: reboot it")


def test_an_entry_that_a_draft_links_to_is_no_possible_duplicate(open_memory, tmp_path, any_model):
    memory, title = open_memory(tmp_path, any_model), "Background jobs run on a Postgres queue table"
    queue = memory.add(title, "Workers poll it.")
    assert memory.remember("Retries", f"See [{title}](kb://{queue}).")["possible_duplicates"] == []


def test_the_team_set_is_stored_whole_and_its_repeats_are_caught(open_memory, tmp_path, any_model, kind):
    memory = open_memory(tmp_path, any_model)
    facts = [fact for fact in Sets().facts("team") if not fact.superseded_by]
    ids, flagged = {}, 0

    def store(fact, title, content):
        arguments = {"entry_type": fact.type, "tags": fact.tags, "resource": fact.resource}
        return memory.remember(title, content, part_of=[ids[hub] for hub in fact.part_of], **arguments)

    for fact in sorted(facts, key=lambda fact: fact.type != "hub"):
        reply = store(fact, fact.title, fact.linked_content)
        assert reply["action"] == "created"
        ids[fact.key] = reply["id"]
        flagged += bool(reply["possible_duplicates"])
    assert flagged <= 10
    assert "possible_duplicate" not in memory.findings()

    for fact in facts:
        with refused("duplicate") as error:
            store(fact, f"The {fact.title}", fact.linked_content.replace("\n", " \n"))
        assert error.value.details["duplicate_of"] == ids[fact.key]

    listed = 0
    for fact in facts:
        if fact.key in REWORDINGS:
            reply = store(fact, *REWORDINGS[fact.key])
            assert reply["suggested_links"][0]["id"] == ids[fact.key]
            listed += ids[fact.key] in [other["id"] for other in reply["possible_duplicates"]]
    assert listed >= {"none": 8, "static": 10, "default": 12}[kind]


def test_long_entries_that_differ_only_at_the_end_are_two_facts(memory):
    start = "The same long preamble. " * 1000
    first = memory.add("Long notes", f"{start}Use port 80.")
    assert memory.remember("Notes, long", f"{start}Use port 81.")["possible_duplicates"][0]["id"] == first


def test_an_unrelated_entry_gets_no_suggestions(open_memory, tmp_path, any_model):
    memory = open_memory(tmp_path, any_model)
    memory.add("Invoices are immutable", "Issue a credit note instead.")
    memory.add("国内邮箱拒收验证码邮件", "发信域名没有备案，所以被退信。")
    for title, content in [
        ("Office plants", "Water the ferns weekly."),
        ("午餐时间", "食堂十二点开门，周末休息。"),
    ]:
        reply = memory.remember(title, content)
        assert reply["suggested_links"] == reply["possible_duplicates"] == []


def test_doctor_pairs_namesakes_in_other_words_but_not_a_numbered_series(memory):
    twins = {
        memory.add("Cache", text)
        for text in ("We flush the cache on deploy", "On deploy the cache is flushed")
    }
    for number in range(5):
        memory.add(f"Runbook for node-0{number}", "Drain it, reboot it, and watch the dashboard closely.")
    assert set(memory.findings()["possible_duplicate"]) == twins


def test_doctor_pairs_one_text_under_a_wordier_title_but_not_under_a_number_or_letter(memory):
    twins = {
        memory.add(title, "They are taken from the replica at two.")
        for title in ("Nightly backups", "Nightly backups explained")
    }
    for title in ("Runbook for cluster A", "Runbook for cluster B"):
        memory.add(title, "Drain it, reboot it, and watch the dashboard closely.")
    for title in ("Standup", "Standup 2"):
        memory.add(title, "Nothing blocks anyone.")
    assert set(memory.findings()["possible_duplicate"]) == twins

import base64
import hashlib
import json
import uuid
from pathlib import Path

import pytest

from inkwell.domain.secrets import find_secrets, redact
from tests.support.memory import refused

# Made here, so that no scanner takes this file for a leak.
NOISE = base64.b64encode(hashlib.sha512(b"noise").digest()).decode().translate(str.maketrans("+/", "aZ"))
SECRETS = {
    "Inkwell key": "ink_" + NOISE[:43],
    "AWS access key": "AKIA" + NOISE[:16].upper(),
    "AWS secret key": "aws_secret_access_key = " + NOISE[:40],
    "GitHub token": "ghp_" + NOISE[:36],
    "GitLab token": "glpat-" + NOISE[:20],
    "Slack token": "xoxb-1234567890-" + NOISE[:24],
    "Stripe key": "sk_live_" + NOISE[:24],
    "Anthropic key": "sk-ant-api03-" + NOISE[:80],
    "OpenAI key": "sk-proj-" + NOISE[:48],
    "Google key": "AIza" + NOISE[:35],
    "JSON web token": f"eyJ{NOISE[:20]}.eyJ{NOISE[:30]}.{NOISE[:43]}",
    "private key": f"-----BEGIN OPENSSH PRIVATE KEY-----\n{NOISE[:70]}",
    "password in a URL": f"postgres://app:{NOISE[:12]}@db.internal/app",
}


@pytest.mark.parametrize("kind", SECRETS)
@pytest.mark.parametrize("before", ["", "key=", "密钥是", "TOKEN_", "line\\n", "token%3D", "\x1b[32m"])
def test_a_credential_is_recognised_and_redacted(kind, before):
    text = f"{before}{SECRETS[kind]}。"
    assert [secret.kind for secret in find_secrets(text)] == [kind]
    assert NOISE[:10].lower() not in redact(text).lower()


@pytest.mark.parametrize("field", ["title", "content", "tags", "resource"])
def test_remember_refuses_it_in_any_field_even_forced_and_echoes_nothing(memory, field):
    with refused("secret_detected", "AWS access key") as caught:
        memory.remember(
            **{"title": "Fact", "content": "text", "force": True, field: SECRETS["AWS access key"]}
        )
    assert NOISE[:10].upper() not in json.dumps(caught.value.reply())
    assert [path for path in memory.folder.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("field", ["entry_id", "entry_type", "valid_at", "force", "part_of"])
def test_no_other_error_echoes_a_credential(memory, field):
    with pytest.raises(Exception, match="GitHub token") as caught:
        memory.remember("Fact", **{field: SECRETS["GitHub token"]})
    assert NOISE[:10] not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "postgres://app:Xk9/mQ2+{}@db.internal/x",
        "redis://:{}@$HOST",
        "postgres://app:{}@/db?host=/run",
        "https://me@corp.test:{}@host",
        "jdbc:postgresql://db/app?user=app&password={}",
    ],
)
def test_a_password_is_found_wherever_a_url_carries_it(url):
    assert [secret.kind for secret in find_secrets(url.format(NOISE[:10]))] == ["password in a URL"]


def test_doctor_finds_one_in_an_unknown_key_and_after_it_was_edited_out(memory):
    memory.write_file("a.md", f"---\ntoken: {SECRETS['GitHub token']}\n---\nharmless")
    memory.write_file("b.md", SECRETS["GitHub token"])
    (edited,) = memory.ids() - set(memory.found("harmless"))
    memory.remember("b", "mended", entry_id=edited)
    details = memory.doctor({})["checks"]["possible_secret"]["details"]
    assert {detail["path"] for detail in details} == {"a.md", f"history/{edited}"}


def test_the_setting_lets_it_through(open_memory, tmp_path):
    memory = open_memory(tmp_path, allow_secrets=True)
    assert memory.recall(memory.add("Fact", SECRETS["Stripe key"]))["content"] == SECRETS["Stripe key"]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"postgres://app:{stand_in}@db/app"
            for stand_in in (
                "<password>",
                "${DB_PASSWORD}",
                "$PW",
                "****",
                "password",
                "DB_PASS",
                "%s",
                "app",
            )
        ),
        "https://host:8443/a@b ssh://git@host:22/repo",
        "docker://alpine:3.19@sha256:c5b1 https://registry:PORT/@scope/name",
        '{"url":"http://api:8080","owner":"bob@corp.test"} http://localhost:3000?email=bob@corp.test',
        "服务在http://localhost:8080，联系admin@corp.test |http://db:5432|ops@corp.test|",
        "s3://a:$S3_PASSWORD@h a://b:#{password}@h a://b:personal_access_token@h a://b:app-password@h",
        "jdbc:mysql://db/app?user=app&password=${PASSWORD}",
        "sk-proj-REPLACE_WITH_REAL_KEY_FROM_THE_VAULT_HERE",
        "AKIAIOSFODNN7" + "EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-ant-your-key-goes-here-and-is-long-enough",
        "ink_level_of_the_printer_on_the_second_floor_is_low",
        f"task-{hashlib.md5(b'a').hexdigest()} {hashlib.sha256(b'a').hexdigest()} {uuid.UUID(int=7)}",
        "The file starts with -----BEGIN RSA PRIVATE KEY----- and is kept in the vault.",
    ],
)
def test_placeholders_hashes_and_ids_pass(text):
    assert list(find_secrets(text)) == []


def test_the_team_set_raises_no_false_alarm():
    path = Path(__file__).parents[2] / "benchmarks/sets/team/entries.jsonl"
    texts = [json.loads(line)["content"] for line in path.read_text("utf-8").splitlines()]
    assert len(texts) > 90
    assert [secret for text in texts for secret in find_secrets(text)] == []

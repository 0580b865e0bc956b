"""The comparison lets through what is promised to pass, and nothing else."""

from tests.compatibility.comparison import Difference, compare
from tests.compatibility.openapi import meaning


def fields(old, new, **options):
    return [difference.field for difference in compare({"call": old}, {"call": new}, **options)]


def test_every_changed_or_missing_value_is_named():
    old = {"error": "No.", "count": 1, "items": [{"id": "a"}, {"id": "b"}], "gone": None}
    new = {"items": [{"id": "b"}], "count": True, "error": "No!"}
    assert fields(old, new) == ["error", "count", "items", "items.0.id", "gone"]


def test_an_added_field_fails_only_in_exact_mode():
    old, new = {"items": [{"id": "<id-1>"}]}, {"items": [{"owner": "<id-1>", "id": "<id-2>"}]}
    assert fields(old, new) == []
    assert fields(old, new, exact=True) == ["items.0.owner"]


def test_fresh_ids_must_relate_as_they_did():
    same, distinct = {"a": "<id-1>", "b": "kb://<id-1>"}, {"a": "<id-1>", "b": "kb://<id-2>"}
    assert fields(same, distinct) == fields(distinct, same) == ["b"]


def test_a_call_on_one_side_only_is_a_difference():
    assert [difference.call for difference in compare({"old": 1}, {"new": 1})] == ["old", "new"]


def test_a_row_covers_its_call_and_field_only():
    difference = Difference("tools: [reader] search query=retry", "json.results.0.score", "")
    assert difference.is_covered_by("tools: [reader] search *", "json.results.*.score")
    assert difference.is_covered_by("*", "json.results")
    assert not difference.is_covered_by("tools: [reader] search", "json.results")
    assert not difference.is_covered_by("*", "json.result")


def test_two_spellings_of_an_openapi_document_mean_the_same():
    def document(schema, **schemas):
        content = {"content": {"application/json": {"schema": schema}}}
        operation = {"operationId": "tag", "requestBody": content, "responses": {"200": content}}
        return meaning({"paths": {"/tags": {"post": operation}}, "components": {"schemas": schemas}})

    tags = {"type": "array", "items": {"type": "string"}}
    plain = document({"properties": {"tags": tags}})
    nullable = {"properties": {"tags": {"anyOf": [tags, {"type": "null"}]}}}
    assert document({"$ref": "#/components/schemas/Tags"}, Tags=nullable) == plain
    assert document({"properties": {"tags": {"type": "string"}}}) != plain

"""What an OpenAPI document means to a program, however its schemas are spelt."""


def meaning(document):
    return {
        f"{method.upper()} {path}": _operation(document, operation, item.get("parameters", []))
        for path, item in document["paths"].items()
        for method, operation in item.items()
        if method in ("get", "put", "post", "patch", "delete")
    }


def _operation(document, operation, shared):
    parameters = [_followed(document, one) for one in (*shared, *operation.get("parameters", ()))]
    by_name = {f"{one['in']} {one['name']}": one for one in parameters}
    bodies = list(_alternatives(document, _json_schema(document, operation.get("requestBody", {}))))
    return {
        "operationId": operation["operationId"],
        "parameters": {name: _type(document, one["schema"]) for name, one in by_name.items()},
        # Lists, because one more required argument is no harmless addition.
        "required_parameters": sorted(name for name, one in by_name.items() if one.get("required")),
        "body_fields": {
            name: _type(document, field)
            for body in bodies
            for name, field in body.get("properties", {}).items()
        },
        "required_body_fields": sorted(name for body in bodies for name in body.get("required", ())),
        "reply_fields": {
            f"{status} {path}": True
            for status, response in operation["responses"].items()
            for path in _property_paths(document, _json_schema(document, response))
        },
    }


def _json_schema(document, holder):
    return _followed(document, holder).get("content", {}).get("application/json", {}).get("schema", {})


def _followed(document, node):
    if "$ref" not in node:
        return node
    target = document
    for step in node["$ref"].split("/")[1:]:
        target = target[step]
    return _followed(document, target)


def _alternatives(document, schema):
    if isinstance(schema, dict):  # `true` is a schema too
        schema = _followed(document, schema)
        yield schema
        for part in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
            yield from _alternatives(document, part)


def _type(document, schema):
    """Without null, which says no more than that it may be left out."""
    names = set()
    for one in _alternatives(document, schema):
        stated = one.get("type", [])
        for name in [stated] if isinstance(stated, str) else stated:
            names.add(f"array of {_type(document, one.get('items'))}" if name == "array" else name)
    return " or ".join(sorted(names - {"null"}))


def _property_paths(document, schema, path="", outer=()):
    for one in _alternatives(document, schema):
        if any(one is other for other in outer):
            continue
        for name, inner in one.get("properties", {}).items():
            yield f"{path}{name}"
            yield from _property_paths(document, inner, f"{path}{name}/", (*outer, one))
        yield from _property_paths(document, one.get("items"), f"{path}[]/", (*outer, one))
        yield from _property_paths(document, one.get("additionalProperties"), f"{path}{{}}/", (*outer, one))

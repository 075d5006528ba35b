"""What one schema says, once allOf, nullable and arrays are seen through."""

from typing import Any, NamedTuple

from pagefront.content.openapi.markup import code, literal
from pagefront.content.openapi.nodes import Node, clean, is_internal

_MAX_NESTING = 4  # Of arrays and choices that are named within one type.
_MAX_ENUM = 300  # Room for every currency or country.
_MAX_INLINE_CHOICES = 8
_STRUCTURE = ("properties", "additionalProperties", "patternProperties", "prefixItems", "oneOf", "anyOf")
_BOUNDS = (
    *("format", "contentMediaType", "pattern", "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum"),
    *("multipleOf", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "default", "example"),
)


class Member(NamedTuple):
    """A property of an object, or one of the forms that a value may take."""

    name: str
    schema: Node
    required: bool
    is_form: bool = False


def plain(node: Node) -> Node:
    """With allOf merged, and "X or null" as X."""
    node = node.with_all_of()
    forms = _forms(node)
    return node.over([forms[0].with_all_of()]) if len(forms) == 1 else node


def choices(schema: Node) -> list[Node]:
    return forms if len(forms := _forms(schema)) > 1 else []


def _forms(schema: Node) -> list[Node]:
    # After `plain`, an inner choice is in a later layer than the one that it was the only form of.
    for key in ("oneOf", "anyOf"):
        if key in schema:
            seen = {id(value) for value, _ in schema.objects}
            forms = [form for form in schema[key].elements() if form and form.raw("type") != "null"]
            if forms := [form for form in forms if id(form.objects[0].value) not in seen]:
                return forms
    return []


def types(schema: Node) -> list[str]:
    written = schema.raw("type")
    if named := [clean(str(each)) for each in (written if isinstance(written, list) else [written]) if each]:
        return named[:_MAX_INLINE_CHOICES]
    return ["array"] if "items" in schema else ["object"] if "properties" in schema else []


def innermost(schema: Node) -> tuple[Node, str]:
    """What an array holds, and a [] for each level."""
    levels = ""
    while schema["items"] and len(levels) < 2 * _MAX_NESTING and not choices(schema):
        schema, levels = plain(schema["items"]), f"{levels}[]"
    return schema, levels


def identity(schema: Node) -> frozenset[int]:
    """Is the same for two schemas that have the same members."""
    keys = (*_STRUCTURE, "required")
    return frozenset(id(value) for value, _ in schema.objects if any(key in value for key in keys))


def members(schema: Node, hidden: str) -> list[Member]:
    """`hidden` is readOnly in a request, and writeOnly in a response."""
    required = set(schema["required"].strings())
    found = [Member(name, plain(each), name in required) for name, each in schema["properties"].items()]
    found = [each for each in found if not (each.schema.flag(hidden) or is_internal(each.schema))]
    found.sort(key=lambda member: not member.required)
    found += [Member(f"{{{key}}}", plain(each), False) for key, each in schema["patternProperties"].items()]
    found += [Member(f"[{n}]", plain(each), False) for n, each in enumerate(schema["prefixItems"].elements())]
    if "additionalProperties" in schema and (others := schema["additionalProperties"]).names():
        found.append(Member("{any key}", plain(others), False))
    if not _fits_inline(forms := [plain(form) for form in choices(schema)]):
        shown = [form for form in forms if not is_internal(form)]
        found += [Member(f"Form {n}", form, False, is_form=True) for n, form in enumerate(shown, 1)]
    return found


def _fits_inline(forms: list[Node]) -> bool:
    return len(forms) <= _MAX_INLINE_CHOICES and not any(
        key in innermost(form)[0] for form in forms for key in (*_STRUCTURE, "required")
    )


def describe_type(schema: Node, depth: int = 0) -> str:
    """Such as "array of (string, one of `a`, `b`), maxItems 3"."""
    kinds = types(schema)
    if depth > _MAX_NESTING:
        return " or ".join(kinds) or "any"
    if forms := [plain(form) for form in choices(schema)]:
        inline = _fits_inline(forms)
        kinds = [_inner_type(form, depth) for form in forms] if inline else [*kinds[:1], "a form below"]
        kinds = kinds if inline else [" in ".join(kinds)]
    elif "array" in kinds and schema["items"]:
        kinds[kinds.index("array")] = f"array of {_inner_type(plain(schema['items']), depth)}"
    elif "object" in kinds and schema.name:
        kinds[kinds.index("object")] = f"object {code(schema.name)}"
    if schema.flag("nullable") or any(
        form.raw("type") == "null" for key in ("oneOf", "anyOf") for form in schema[key].elements()
    ):
        kinds.append("null")
    return ", ".join([" or ".join(dict.fromkeys(kinds)) or "any", *_constraints(schema)])


def _inner_type(schema: Node, depth: int) -> str:
    described = describe_type(schema, depth + 1)
    return f"({described})" if "," in described or " or " in described else described


def allowed_values(schema: Node) -> list[Any]:
    if "const" in schema:
        return [schema.raw("const")]
    values = schema["enum"].value
    return values if isinstance(values, list) else []


def _constraints(schema: Node) -> list[str]:
    found = []
    if values := allowed_values(schema):
        listed = ", ".join(map(literal, values[:_MAX_ENUM])) + ", …" * (len(values) > _MAX_ENUM)
        found.append(f"{'one of' if values[1:] else 'always'} {listed}")
    written = {key for value, _ in schema.objects for key in _BOUNDS if value.get(key) is not None}
    found += [f"{key} {literal(schema.raw(key))}" for key in _BOUNDS if key in written]
    if isinstance(examples := schema.raw("examples"), list) and examples and "example" not in written:
        found.append(f"example {literal(examples[0])}")
    if chooser := schema["discriminator"].text("propertyName"):
        found.append(f"chosen by {code(chooser)}{_mapping(schema['discriminator']['mapping'])}")
    # A form often says only which of its object's properties it needs.
    if needed := [name for name in schema["required"].strings() if name not in schema["properties"]]:
        found.append(f"needs {' and '.join(map(code, needed[:_MAX_ENUM]))}")
    return found


def _mapping(mapping: Node) -> str:
    names = mapping.names()[:_MAX_ENUM]
    pairs = [f"{code(name)} for {code(mapping.text(name).rpartition('/')[2])}" for name in names]
    return f" ({', '.join(pairs)})" if pairs else ""

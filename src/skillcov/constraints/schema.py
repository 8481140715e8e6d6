"""The keys of a constraints file, and its JSON Schema."""

from typing import Any, get_args

from skillcov.model.skill import Kind

FORMAT = 1
KINDS: tuple[Kind, ...] = get_args(Kind)

_LINE = {"type": "integer", "minimum": 1}
ENTRY_KEYS: dict[str, dict[str, Any]] = {
    "id": {"type": ["string", "number"], "description": "Unique in the file. By default it is made from `shall`."},
    "file": {"type": "string", "description": "The bundled file that `spans` are lines of, if not SKILL.md."},
    "spans": {
        "type": "array",
        "items": {"type": "array", "items": _LINE, "minItems": 2, "maxItems": 2},
        "description": "First and last line of each source passage, from 1, inclusive.",
    },
    "kind": {"enum": list(KINDS), "default": "obligation"},
    "when": {"type": "string", "description": "The condition. Without one the constraint always applies."},
    "shall": {"type": "string", "minLength": 1, "description": "What the agent shall do."},
    "reviewed": {"type": "boolean", "description": "A person has accepted the constraint."},
    "dropped": {"type": ["boolean", "string"], "description": "True, or a reason: it does not count, nor come back."},
    "check": {"type": "object", "description": "The constraint's executable form."},
    "quote": {"type": "string", "description": "The source text, by which the spans are found after an edit."},
    "extracted": {"type": "string", "description": "Written by `skillcov extract`, to tell its wording from yours."},
}
FILE_KEYS: dict[str, dict[str, Any]] = {
    "format": {"const": FORMAT},
    "skill": {"type": "string", "description": "The name of the skill."},
    "extracted_from": {
        "type": "string",
        "description": "Written by `skillcov extract`. Once the skill differs, rules that have no entry count too.",
    },
    "constraints": {
        "type": "array",
        "items": {"type": "object", "required": ["shall"], "additionalProperties": False, "properties": ENTRY_KEYS},
    },
}


def constraints_schema() -> dict[str, Any]:
    """What schemas/constraints.schema.json holds."""
    from copy import deepcopy

    from skillcov.checks import check_schema

    check = deepcopy(check_schema())
    check.pop("$schema", None)
    properties = deepcopy(FILE_KEYS)
    definitions = check.pop("$defs", {})
    properties["constraints"]["items"]["properties"]["check"] = check
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "skillcov constraints",
        "type": "object",
        "required": ["constraints"],
        "additionalProperties": False,
        "properties": properties,
        "$defs": definitions,
    }

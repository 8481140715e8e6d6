"""Ids that read well and depend on a constraint's words, not on its place."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from hashlib import sha256

from msgspec.structs import replace

from skillcov.masking import mask
from skillcov.model.skill import Constraint, Skill

_FILLER = frozenset(
    {"a", "an", "the", "to", "of", "for", "in", "on", "at", "by", "with", "and", "or", "as", "is", "are", "be"}
    | {"it", "its", "that", "this", "these", "your", "you", "from", "always", "follow", "rule", "ensure", "all"}
    | {"running", "following", "holds"}
)


def fingerprint(constraint: Constraint) -> str:
    """Changes when the wording does. It starts with a letter so that YAML never reads it as a number."""
    wording = "\0".join((constraint.file, constraint.kind, constraint.when, constraint.shall))
    return f"x{zlib.crc32(wording.encode(errors='replace')):08x}"


def version_of(skill: Skill) -> str:
    """Changes when any text does that rules are extracted from."""
    texts = (skill.text, *(part for document in skill.references for part in (document.file, document.text)))
    return "x" + sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


def beside(taken: Collection[str], constraints: Sequence[Constraint]) -> tuple[Constraint, ...]:
    """`constraints`, with ids that are not taken."""
    return with_ids([replace(new, id="") if new.id in taken else new for new in constraints], taken)


def with_ids(constraints: Sequence[Constraint], taken: Collection[str] = ()) -> tuple[Constraint, ...]:
    """Names those that have no id. Rivals for one name all get a suffix, so that no id passes to another rule."""
    slugs = [constraint.id or _slug(constraint.shall) for constraint in constraints]
    wanted = Counter([*slugs, *taken])
    used = {*taken, *(constraint.id for constraint in constraints)}
    named = []
    for constraint, slug in zip(constraints, slugs, strict=True):
        name = stem = slug if constraint.id or wanted[slug] == 1 else f"{slug}-{fingerprint(constraint)[-4:]}"
        while not constraint.id and name in used:
            wanted[stem] += 1
            name = f"{stem}-{wanted[stem] + 1}"
        used.add(name)
        named.append(replace(constraint, id=name))
    return tuple(named)


def _slug(shall: str) -> str:
    start = shall[:300]
    # A secret is masked where the text is written, but would not be recognised in an id.
    words = re.findall(r"[^\W_]+", (mask(start) if re.search(r"[\d=:]", start) else start).casefold())
    kept = [word for word in dict.fromkeys(words) if word not in _FILLER][:5]
    while len("-".join(kept)) > 40 and len(kept) > 1:
        kept.pop()
    return "-".join(kept)[:40] or "rule"

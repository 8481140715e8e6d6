"""Telling "Test the parser" from "Test files live in tests/"."""

import re

from skillcov.constraints.extraction import lexicon
from skillcov.constraints.extraction.lexicon import is_verb
from skillcov.constraints.extraction.sentences import shielded

_ONLY_VERBS = lexicon.words("needs comes means contains depends lives goes works differs produces applies happens")


def is_imperative(text: str, *, likely: bool = False) -> bool:
    """`likely` says that the context leads one to expect an instruction."""
    tokens = re.findall(r"[\w'’/¤-]+|\S", shielded(text)[:160].lower())
    if not tokens:
        return False
    verb, following = tokens[0], tokens[1] if len(tokens) > 1 else ""
    if following in lexicon.AUXILIARIES or following in ("of", "=", ":", ".", "vs") or text[len(verb) :][:1] == "(":
        return False
    has_object = following in lexicon.DETERMINERS or following in ("`", '"')
    if not is_verb(verb):
        unknown = verb.isalpha() and verb not in lexicon.FUNCTION_WORDS and not verb.endswith(("s", "ed", "ing", "ly"))
        return (
            unknown
            and (likely or following in ("the", "a", "an", "your", "all", "each", "every"))
            and text[1:2].islower()
        )
    if following in lexicon.DETERMINERS or verb in ("ensure", "verify", "confirm", "make", "check", "assume", "use"):
        return True
    if verb == "clear" and following in ("and", "or", ","):  # an adjective
        return False
    ambiguous = verb in lexicon.AMBIGUOUS_VERBS
    if _has_finite_verb(tokens[1:14] if ambiguous else tokens[1:9], ambiguous):
        return False
    if not ambiguous:
        return True
    if (
        following[:1].isdigit()
        or (following == "that" and verb not in ("note", "state", "report", "test"))
        or (following == "," and not is_verb("".join(tokens[2:3])))
    ):
        return False
    return likely or has_object or following in lexicon.PARTICLES or sum(token[0].isalpha() for token in tokens) > 2


def _has_finite_verb(tokens: list[str], past_and: bool) -> bool:
    for place, token in enumerate(tokens):
        if token in lexicon.AUXILIARIES or token in _ONLY_VERBS:
            return True
        if past_and and token == "and":
            continue
        if token in lexicon.SUBORDINATORS or token in lexicon.DETERMINERS or token in (",", ":", ";", "-", "—", "–"):
            return False
        following = tokens[place + 1] if place + 1 < len(tokens) else ""
        stem = lexicon.stem_of_third_person(token)
        if stem and (following in ("the", "a", "an") or stem in ("include", "require", "provide", "allow", "ensure")):
            return True
    return False

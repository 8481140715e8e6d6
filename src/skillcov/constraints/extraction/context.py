"""What a heading or a list's lead-in says about the text under it."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.drafts import Passage
from skillcov.constraints.extraction.grammar import as_activity, as_condition, split_label
from skillcov.constraints.extraction.imperatives import is_imperative
from skillcov.constraints.extraction.lexicon import AMBIGUOUS_VERBS, DETERMINERS, PARTICLES, is_gerund, words
from skillcov.constraints.extraction.sentences import sentence_case, shielded

Role = Literal["", "rules", "steps", "checklist", "forbidden", "example", "background", "aside"]
"""`background` still yields explicit instructions. An `aside` yields nothing."""


class Context(Struct, frozen=True, kw_only=True):
    when: str = ""
    stated: bool = False
    tail: str = ""
    """Belongs after each behaviour: " before committing"."""
    role: Role = ""
    title: str = ""
    """The nearest heading or label."""
    topic: str = ""
    source: Passage | None = None
    """The lead-in that gave the condition or the negation."""
    step: bool = False


_ROLES: tuple[tuple[Role, str], ...] = (
    ("aside", r"^(?:when to (?:use|invoke|apply|activate)(?: this.*| it| the skill)?|(?:use|invoke|apply) this skill.*"
              r"|(?:use|invoke|trigger) (?:it )?when.*|(?:table of )?contents|(?:see also|related|further|external"
              r"|additional)"
              r"(?: \w+)?|licen[cs]e|changelog|version history|credits|authors?|keywords|triggers?(?: \w+)?|links"
              r"|sources"
              r"|citations?|bibliography|acknowledge?ments?|why use.*|(?:example|sample) (?:prompts|requests|queries)"
              r"|(?:what|with|without) this skill.*|(?:when not to|do not|don't) (?:use|invoke)(?: this.*"
              r"| it)?(?: when| for)?)$"),
    ("forbidden", r"^(?:don['’]?ts?|do not|never(?: do)?|avoid|bad|wrong|incorrect|forbidden.*|prohibited.*"
                  r"|what not to do"
                  r"|.* to avoid|(?:common )?anti-?patterns?.*|you must not|must not)$"),
    ("checklist", r"checklist|definition of done|(?:success|acceptance|exit|completion|quality) criteria|\bchecks$"),
    ("example", r"^(?:\w+ ){0,2}examples?\b|^sample|^worked|walkthrough"),
    ("rules", r"\b(?:rules?|requirements?|conventions?|guidelines?|best practices?|guardrails?|constraints|standards"
              r"|polic(?:y|ies)"
              r"|style|principles|important|critical|must|always|gotchas|pitfalls|mistakes|prerequisites"
              r"|recommendations)(?: (?:for|of|when|to) .*)?$|^dos?$"),
    ("steps", r"\b(?:workflow|steps?|procedure|process|instructions|phase|protocol|pipeline|strategy|algorithm"
              r"|flow)\b"),
    ("background", r"^(?:overview|introduction|about|background|purpose|why\b|what is|how it works|theory|motivation"
                   r"|benefits"
                   r"|advantages|disadvantages|pros|cons|strengths|weaknesses|limitations|(?:\w+ )?(?:features"
                   r"|capabilities|use cases)"
                   r"|references?$|resources$|glossary|terminology|properties|applications)"),
)  # fmt: skip
_ROLE_PATTERNS = tuple((role, re.compile(pattern)) for role, pattern in _ROLES)
# A heading of only these words names a part of a manual, not a situation.
_MANUAL_WORDS = words("""
    a an the and or of for to & advanced available basic basics best common complete core critical detailed essential
    full general important key main other quick recommended required simple standard suggested typical additional
    approach checklist code concept concepts considerations constraints context conventions details example examples
    features flow gotchas guardrails guidance guide guidelines how implementation insights instructions introduction
    issues method mistakes note notes operations option options overview pattern patterns pitfalls practice practices
    prerequisites principles procedure process quickstart reference references requirements resources rule rules skill
    start started getting step steps step-by-step strategy summary task tasks technical template tips troubleshooting
    use usage warning workflow workflows why do don't dos don'ts good bad correct wrong always never avoid it works
    this solutions causes diagnosis recommendation recommendations decisions preferred goal prereq mode yes no
    anti-patterns problem solution fix cause output input result
""")
_ADVICE = words(
    "tips example examples implementation notes rule rules behavior behaviour skeleton considerations prereq"
)
_NAMING = words("format formats types structure handling management selection options mode modes support strategy gate")
_NUMBERING = re.compile(
    r"(?i)(?:(?:step|phase|stage|part|rule|option|method|pattern|tier|example) ?\w{0,2}|[\d.]+)\s*[:.)—–-]\s+"
)


def titled(outer: Context, title: str) -> Context:
    """The context under a heading or a label."""
    numbering = _NUMBERING.match(title)
    name = title[numbering.end() if numbering else 0 :].strip(" :：.")
    name = name[: cut.start()] if (cut := re.search(r" \(| [—–-] ", shielded(name))) else name
    lower = name.lower()
    role: Role = next((role for role, pattern in _ROLE_PATTERNS if pattern.search(lower)), "")
    if not role and languages.BACKGROUND.search(lower):
        role = "background"
    step = bool(re.match(r"(?i)(?:step|phase|stage) ?\d", title))
    if step and role in ("background", "aside", "example"):
        role = "steps"
    inner = replace(outer, role=role or outer.role, title=name, step=step or outer.step)
    if name.endswith("?") and outer.role == "rules":
        inner = replace(inner, role="")
    if outer.role in ("aside", "example") and role != "forbidden":
        inner = replace(inner, role=outer.role)
    if _is_generic(lower) or re.match(
        r"wh(?:y|at)\b|when (?:not )?to |here\b|(?:step|phase|tier|option) \w{1,2}$", lower
    ):
        return inner
    inner = replace(inner, topic=name)
    phrase = sentence_case(re.sub(r"(?i)^how to ", "", name))
    when, tail = as_condition(phrase)
    if tail or (when and lower.startswith(("if ", "when"))):
        return replace(
            inner, when=when or outer.when, stated=bool(when), tail=tail if lower[:5] in ("befor", "after") else ""
        )
    if outer.stated or role in ("forbidden", "background") or re.match(r"(?:never|always|do not|don't|no) ", lower):
        return inner
    return replace(inner, when=when or _situation(phrase) or outer.when)


def _is_generic(title: str) -> bool:
    names = title.split()
    # "Performance tips" hold whenever the skill does.
    return all(word in _MANUAL_WORDS for word in names) or (len(names) < 4 and names[-1] in _ADVICE)


def _situation(phrase: str) -> str:
    first = phrase.partition(" ")[0].lower()
    if (
        is_gerund(first)
        and " " in phrase
        and "-" not in first
        and phrase.split()[1] not in _NAMING | _MANUAL_WORDS - DETERMINERS - PARTICLES
    ):
        return phrase
    if is_command(phrase):
        return as_activity(phrase)
    if first.endswith("ly") or re.search(r"\b(?:is|are|was|were|can|will|they|it|you|when)\b|\?", phrase):
        return ""
    return f"dealing with {split_label(phrase)[1]}"


def is_command(title: str) -> bool:
    """Whether a title such as `Run the tests` is an instruction, and not a name such as `Run options`."""
    first, *rest = title.lower().split() or [""]
    if first in AMBIGUOUS_VERBS:
        return (
            bool(rest)
            and (rest[0] in DETERMINERS or rest[0] in PARTICLES or rest[0][0] == "`")
            and is_imperative(title)
        )
    return is_imperative(title) and not (len(rest) == 1 and rest[0] in _NAMING)

"""What a heading or a list's lead-in says about the text under it."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skillcov import late
from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.drafts import Passage
from skillcov.constraints.extraction.grammar import as_condition
from skillcov.constraints.extraction.sentences import sentence_case, shielded
from skillcov.constraints.extraction.titles import is_generic, situation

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
    recap: bool = False
    problems: bool = False
    """The titles directly under this one name things that go wrong."""
    illustrates: bool = False
    """An example of rules that the section above has put in words."""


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
                   r"|advantages|disadvantages|pros\b|cons\b|strengths|weaknesses|limitations|(?:\w+ )?(?:features"
                   r"|capabilities|use cases)"
                   r"|references?$|resources$|glossary|terminology|properties|applications)"),
)  # fmt: skip
_ROLE_PATTERNS = tuple((role, re.compile(pattern)) for role, pattern in _ROLES)
WHOLE_EXAMPLE = late.pattern(r"(?i)\b(?:complete|full|worked|end-to-end) example\b")
_RECAP = late.pattern(
    r"summary|recap|checklist|pitfalls|mistakes|anti-?patterns|reminders?|remember|takeaways|best practices$|tips$"
    r"|quick reference|cheat ?sheet|tl;?dr|red flags|^key (?:rules|points)|don['’]?ts$|to avoid$"
)
_PROBLEMS = late.pattern(r"troubleshooting|(?:common|known) (?:issues|problems|errors)")
_NUMBERING = late.pattern(
    r"(?i)(?:(?:step|phase|stage|part|rule|option|method|pattern|tier|example) ?\w{0,2}|[\d.]+)\s*[:.)—–-]\s+"
)


def titled(outer: Context, title: str) -> Context:
    """The context under a heading or a label."""
    numbering = _NUMBERING.match(title)
    name = title[numbering.end() if numbering else 0 :].strip(" :：.")
    name = name[: cut.start()] if (cut := re.search(r" \(| [—–-] ", shielded(name))) else name
    lower = name.lower()
    role: Role = next((role for role, pattern in _ROLE_PATTERNS if pattern.search(lower)), "")
    if languages.FORBIDDEN.match(lower):
        role = "forbidden"
    elif not role and languages.BACKGROUND.search(lower):
        role = "background"
    step = bool(re.match(r"(?i)(?:step|phase|stage) ?\d", title))
    if step and role in ("background", "aside", "example"):
        role = "steps"
    inner = replace(outer, role=role or outer.role, title=name, step=step or outer.step)
    inner = replace(inner, recap=outer.recap or bool(_RECAP.search(lower)), problems=bool(_PROBLEMS.search(lower)))
    if (name.endswith("?") or lower.startswith("when to ")) and not role and outer.role == "rules":
        inner = replace(inner, role="")
    if outer.role in ("aside", "example") and role != "forbidden":
        inner = replace(inner, role=outer.role)
    if is_generic(lower) or re.match(
        r"wh(?:y|at|ere)\b|when (?:not )?to |here\b|(?:step|phase|tier|option) \w{1,2}$", lower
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
    return replace(inner, when=when or situation(phrase, problem=outer.problems) or outer.when)

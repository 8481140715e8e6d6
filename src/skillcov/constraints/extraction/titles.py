"""The situation that a heading or a label names, as what follows "When"."""

import re
from itertools import pairwise

from skillcov import late
from skillcov.constraints.extraction.grammar import as_activity, split_label
from skillcov.constraints.extraction.imperatives import is_imperative
from skillcov.constraints.extraction.lexicon import (
    AMBIGUOUS_VERBS,
    DETERMINERS,
    PARTICLES,
    PREPOSITIONS,
    is_gerund,
    is_verb,
    words,
)
from skillcov.constraints.extraction.sentences import sentence_case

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
    anti-patterns problem solution fix cause output input result bottom line development
""")
_ADVICE = words(
    "tips example examples implementation notes rule rules behavior behaviour skeleton considerations prereq"
)
_NAMING = words("format formats types structure handling management selection options mode modes support strategy gate")
_KINDS = words("parameters arguments flags values statements commands settings names conventions rules patterns")
_ALSO_NOUNS = words("switch build filter import export return call merge sort loop install run review exit retry")
# In "naming conventions" the last word says what the section is, and the rest what it is about.
_SECTION_KIND = late.pattern(
    r"(?: (?:and|&))?(?: best)? (?:conventions?|guidelines|guide|practices|requirements|rules|patterns?"
    r"|protocol|checklist|criteria|principles|standards|overview|summary|basics|reference|details|comparison|purposes"
    r"|descriptions|effects|avoidance|workflow|process|approach|tips|notes|strateg(?:y|ies))$"
)
_PROBLEM = late.pattern(r"(?i)[\"“].*[\"”]$|no \w|.*\b(?:not \w+|fails?|failed|crashes|hangs|too \w+)\b")
_NO_SITUATION = late.pattern(
    r"(?i)\b(?:is|are|was|were|can|will|they|it|you|when|where|how|first|once|always|never|before|after)\b|\?"
    r"|^\w+ly\b|^\w+ \d+$|=|^(?:this|these) |\b(?:provides|includes|contains|suggests|means|shows|requires)$"
)
_NEEDS_NO_ARTICLE = late.pattern(
    r"(?:(?<!ia)(?<![su])s|ing|ion|ment|ity|ety|phy|[ae]nc[ey]|ness|ysis|\b(?:data|code|text|input|output|memory|style|design"
    r"|support|flow|state|space|content|access|setup|cleanup|usage|storage|control|work|audio|removal))$"
)


def is_generic(title: str) -> bool:
    names = title.split()
    # "Performance tips" hold whenever the skill does.
    return all(word in _MANUAL_WORDS for word in names) or (len(names) < 4 and names[-1] in _ADVICE)


def situation(phrase: str, *, problem: bool) -> str:
    """Empty when no natural one can be made. `problem` says that the title stands in a list of what can go wrong."""
    first, *rest = phrase.lower().split() or [""]
    if (
        is_gerund(first)
        and rest
        and "-" not in first
        and rest[0] not in _NAMING | _MANUAL_WORDS - DETERMINERS - PARTICLES
    ):
        return phrase
    name = split_label(phrase)[1]
    if _PROBLEM.match(name) or (problem and not is_command(phrase)):
        return 'the problem is "' + sentence_case(name).strip('"“”') + '"'
    if _NO_SITUATION.search(phrase) or (is_verb(first) and rest and rest[0].endswith("ly")):
        return ""
    if is_command(phrase) or (is_verb(first) and len(rest) == 2 and rest[0] == "and" and is_verb(rest[1])):
        return as_activity(phrase)
    # An article with no preposition before it follows a verb that is not known.
    if any(word in ("a", "an", "one") and before not in PREPOSITIONS for before, word in pairwise([first, *rest])):
        return phrase if is_gerund(first) else ""
    name = sentence_case(name)
    if is_gerund(name.partition(" ")[0]) and name.count(" ") > 2:
        return name
    if len(sides := re.split(r" (?:vs\.?|versus) ", name)) == 2:
        return f"choosing between {sides[0]} and {sides[1]}"
    subject = _SECTION_KIND.sub("", name)
    if subject != name and not subject.islower():  # a proper name, as in "the Builder pattern"
        subject = name
    elif subject != name and (is_generic(subject) or not _NEEDS_NO_ARTICLE.search(subject)):
        return ""
    return f"dealing with {_with_article(subject)}"


def _with_article(name: str) -> str:
    tokens = name.split()
    end = next((n for n, word in enumerate(tokens) if n and word in PREPOSITIONS | {"and", "or", "&"}), len(tokens))
    head = tokens[end - 1] if tokens else ""
    common = head.isascii() and head.isalpha() and head.islower() and tokens[0].lower() not in DETERMINERS
    return f"the {name}" if common and len(tokens) > 1 and not _NEEDS_NO_ARTICLE.search(head) else name


def is_command(title: str) -> bool:
    """Whether a title such as `Run the tests` is an instruction, and not a name such as `Run options`."""
    first, *rest = title.lower().split() or [""]
    if first in AMBIGUOUS_VERBS:
        return (
            bool(rest)
            and (rest[0] in DETERMINERS or rest[0] in PARTICLES or rest[0][0] == "`")
            and is_imperative(title)
        )
    if rest and rest[-1] in _NAMING | _KINDS and (first in _ALSO_NOUNS or first.startswith(("pre-", "post-"))):
        return any(word in DETERMINERS for word in rest)
    return is_imperative(title) and not (len(rest) == 1 and rest[0] in _NAMING)

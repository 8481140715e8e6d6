"""Words of a condition that a run would hardly avoid if the condition arose."""

import re

from skillcov import late
from skillcov.checks.compiler.background import lines_of
from skillcov.checks.compiler.plans import Data, all_of, any_of, one_or_list
from skillcov.checks.compiler.statement import Statement, document_of, without_spans

# The stock of any instruction. A run can do such things without ever using the word.
_GENERAL = """
    about across after again against agent already also another answer appear applie apply appropriate available back
    based been before begin behavio being best better between both build built call cannot case chang check choos
    clear code come common complet complex concern condition contain content context correct could creat current
    custom data deal decid decision default defin depend describ detail determin differ direct does done down dur each
    earlier either element else ensur enough entir especial even every exact exist expect explicit extra file final
    find finish first follow form found from full further general generat give good hand have having help high hold
    identif important includ information initial input inside instead into involv item itself just keep kind known
    larg last later lead least less level like list long look made main major make making many matter might more most
    much multiple must name near need new next normal number occur once only operation option order other output
    outside over own part particular pass perform place plain possib prepar present problem process produc provid
    rather read real relevant remain report request requir result return right runn same select separate sett several
    should show simple single skill small some specif standard start state step still such support sure take task than
    that their them then there these they thing this those through time together treat turn type under until used user
    uses using valid value various very want well were what when where whether which while whole whose will with
    within work would writ your
"""
_GENERAL_STARTS = tuple(_GENERAL.split())
_FRAME = late.pattern(
    r"^(?:dealing with|about to|first using|starting to use|setting up"
    r"|the (?:user (?:requests|wants|asks)|task (?:is|concerns)))"
    r"|\b(?:(?:has|have) been|help|operations)\b"
)
_LINKING_WORDS = """
    with from that into their them when than between such over about each this several another more other before after
"""
_HANDING_OVER = late.pattern(
    r"(?:returning|reporting|presenting|summari[sz]ing)\b|(?:writing|producing) (?:the )?results?\b"
)
_LINKING = frozenset(_LINKING_WORDS.split())


def telling_words(statement: Statement) -> tuple[str, ...]:
    """The starts of words that the skill itself uses for this case, and that are not its subject throughout."""
    when = without_spans(statement.when).lower()
    lines = lines_of(document_of(statement.constraint, statement.skill))
    headings = (
        h for first, _ in statement.constraint.spans for line in lines[first - 1 : first] for h in line.headings[-1:]
    )
    own = " ".join((statement.source, *headings)).lower()
    return tuple(start for start in starts_of(when) if start in own)


def asked_for(statement: Statement) -> str:
    """Any word of what the condition says that the user wants."""
    lead = r"the (?:user (?:explicitly )?(?:asks|asked|has asked|wants|requests)|(?:task|request) is)\b(.*)"
    found = re.fullmatch(lead, statement.when.lower())
    if not found or re.search(r'\b(?:not|no|only)\b|["`]', found[1]):
        return ""
    short = [word.lower() for word in re.findall(r"\b[A-Z]{2,3}\b", statement.when)]
    starts = [start[:5] for start in starts_of(found[1])]
    return f"(?i){'|'.join([*starts, *short])}" if starts else ""


def starts_of(text: str) -> list[str]:
    """Of the words in `text` that are not general."""
    words = re.findall(r"[a-z]{4,}", text)
    return list(dict.fromkeys(_start(word) for word in words if not word.startswith(_GENERAL_STARTS)))


def _start(word: str) -> str:
    stem = re.sub(r"(?:ing|ed|es|s|e|ly|ion|y|(?<=..o)ur\w*)$", "", word)
    return (stem if len(stem) > 3 else word.removesuffix("s"))[:6]


def is_central(statement: Statement) -> bool:
    """Whether the skill's name and description hold every word of the condition."""
    about = " " + " ".join(re.findall(r"[a-z0-9]+", f"{statement.skill.name} {statement.skill.description}".lower()))
    starts = _all_starts(statement.when)
    return bool(starts) and all(f" {start}" in about for start in starts)


def signs_of_work(statement: Statement) -> Data | None:
    """That a run very likely did the work which the condition names."""
    cases = [" ".join(starts) for case in _ways(statement.when) if len(starts := _all_starts(case)) > 1]
    announced = {"remark": one_or_list(cases)} if cases else None
    starts = starts_of(without_spans(statement.when).lower())
    starts += [name.lower() for name in re.findall(r"\b[A-Z]{3}\b", statement.when)]
    # Every run comes to hand something over, so there it is enough that the subject came up.
    if not _HANDING_OVER.match(statement.when) and (not is_central(statement) or _is_one_of_many(statement)):
        return announced
    return any_of([announced, all_of({"mention": start} for start in starts) or {"tool": "*"}])


def cases_of(when: str) -> tuple[str, ...]:
    cases = [" ".join(starts_of(case)) for case in re.split(r",? or |, (?!such as)", when.partition(", such as")[0])]
    return tuple(dict.fromkeys(cases)) if all(cases) else ()


def _ways(when: str) -> list[str]:
    """Both of "merging or splitting files"."""
    verbs = re.match(r"(\w+ing) or (\w+ing) (.*)", when)
    return [f"{verbs[1]} {verbs[3]}", f"{verbs[2]} {verbs[3]}"] if verbs else [when]


def _is_one_of_many(statement: Statement) -> bool:
    """A description that lists many jobs does not tell for which of them the skill was loaded."""
    verb = _all_starts(statement.when)[0]
    sentences = [part for part in statement.skill.description.lower().split(". ") if verb in part]
    paired = rf"\b{verb}\w*(?:,|,? or |,? and )|(?:, | or | and ){verb}"
    return verb not in statement.skill.name and all(re.search(paired, part) for part in sentences)


def _all_starts(when: str) -> list[str]:
    words = re.findall(r"\b(?:[A-Z]{2,3}(?=s?\b)|[A-Za-z]{4,})", _FRAME.sub("", without_spans(when)))
    return list(dict.fromkeys(_start(word.lower()) for word in words if word.lower() not in _LINKING))

"""Constraints from one sentence, read in its context."""

import re

from msgspec.structs import replace

from skillcov import late
from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.context import Context, titled
from skillcov.constraints.extraction.drafts import Draft, Passage
from skillcov.constraints.extraction.examples import mark_of
from skillcov.constraints.extraction.grammar import (
    OTHERWISE,
    Directive,
    as_activity,
    as_condition,
    as_fact,
    as_rule,
    directives,
    lowered_verb,
    occasion,
    split_label,
)
from skillcov.constraints.extraction.imperatives import is_imperative
from skillcov.constraints.extraction.lexicon import is_gerund, is_verb, plain_form
from skillcov.constraints.extraction.sentences import TYPED_ITEM, lowered, plain, sentence_case, shielded
from skillcov.constraints.extraction.titles import is_command

_STRESS = late.pattern(
    r"(?i)(?:\w+ )?(?:important|critical|warning|caution|rule|required|requirement|mandatory|gotcha|gate)s?"
    r"|rule of thumb|best practice|recommendation|solution|fix"
)
_PREFERRED = late.pattern(r"(?i)(?:recommended|preferred|typical)(?: \w+){0,2}")
_NO_RULE = late.pattern(
    r"(?i)(?:why|example|e\.g\.|reason|rationale|keyword|user|question|cause|symptom|pro|con|optional|exit code)s?\b"
    r"(?: \d+| \w+ matters)?$"
)
_ORDERS = late.pattern(r"(?i)(?:never|always|only|avoid|don['’]t|do not) |.* (?:must|should) ")
_DESCRIBES = late.pattern(
    r"(?i)(?:this|these|that|it|they|there|here|the following|see|for (?:example|more|details))\b"
)
_FINITE = late.pattern(r"(?i)\b(?:is|are|was|were|has|have|can|may|will|would|might|does)\b")
_HEDGED = late.pattern(
    r"(?i)^(?:or|and)\b|\b(?:can|may|might|often|sometimes|usually|typically|tends?)\b(?! only| not)"
)
_WHOLE_COMMAND = late.pattern(r"`[\w./~$-]+ [^`=]+`")
_CODE_ALONE = late.pattern(r"`[^`]*`")


def instructions(sentence: Passage, context: Context, *, foreign: bool, before_code: bool = False) -> list[Draft]:
    """What the sentence explicitly tells the agent."""
    text = plain(sentence.text)
    if languages.is_foreign_sentence(text, foreign):
        wrong = _shows_the_wrong_way(sentence, context) and not languages.obliges(text)
        listed = TYPED_ITEM.match(sentence.text) and context.role not in ("background", "example")
        said = [_in_its_language(text, wrong)] if listed or languages.binds(text) else []
        return [_draft(directive, sentence, context) for directive in said]
    if context.role == "rules" and re.fullmatch(r'["“][^"“”]{20,}["”]', text):
        text = text[1:-1]
    label, rest = split_label(text)
    if not label or as_condition(label) != ("", ""):
        said = directives(text, permissive=before_code)
    elif _NO_RULE.match(label):
        said = []
    elif not (said := directives(rest, permissive=before_code)):
        said = _labelled(label, rest, text, context)
    elif is_command(label) or _ORDERS.match(label):
        said = _joined(directives(label), said)
    elif _CODE_ALONE.fullmatch(label) and not (said[0].negative or context.step or said[0].shall.startswith("use ")):
        said = [Directive(f"use {label}", said[0].when or as_activity(said[0].shall))] if is_command(rest) else []
    else:
        context = titled(context, label)
    if _shows_the_wrong_way(sentence, context):
        said = [old if old.negative else Directive(f"not {old.shall}", old.when, negative=True) for old in said]
    return [_draft(directive, sentence, context) for directive in said]


def _in_its_language(text: str, wrong: bool) -> Directive:
    """`wrong`: it stands among things not to do."""
    forbids = languages.forbids(text)
    return Directive(f"avoid: {text}" if wrong and not forbids else as_rule(text), negative=wrong or forbids)


def after_label(sentence: Passage, context: Context) -> Context:
    """The label in "Links: Keep them relative. Check each." holds for the later sentences too."""
    label = split_label(plain(sentence.text))[0]
    if not label or "`" in label or is_command(label) or _ORDERS.match(label) or _NO_RULE.match(label):
        return context
    return context if _STRESS.fullmatch(label) else replace(context, when=titled(context, label).when)


def _labelled(label: str, rest: str, text: str, context: Context) -> list[Directive]:
    """What a label makes of a statement that is no instruction."""
    if _STRESS.fullmatch(label) or (label.lower() in ("note", "tip") and "`" in rest and not _HEDGED.search(rest)):
        return [Directive(as_rule(rest))] if " " in rest else []
    if context.role != "example" and not _FINITE.search(rest):
        if re.fullmatch(r"(?i)(?:final )?(?:output|deliverable)s?", label) and rest[:1].isalpha():
            return [Directive(f"produce {lowered(rest).rstrip('.')}")]
        if _PREFERRED.fullmatch(label):
            return [Directive(f"use {lowered(rest).rstrip('.')} ({label.lower()})")]
        if re.match(r"(?i)\W*(?:recommended|preferred)\b", rest):
            return [Directive(f"prefer {label} ({lowered(rest).rstrip('.')})")]
    if text.endswith("?"):
        return [Directive(f"{sentence_case(label)}: {rest}")] if is_command(label) and " " in label else []
    return directives(text) if is_command(label) or _ORDERS.match(label) else []


def _joined(title: list[Directive], body: list[Directive]) -> list[Directive]:
    """An instruction as a title, and the same in more words, are one."""
    if not title or title[0].negative != body[0].negative or body[0].shall.startswith(as_rule("")):
        return [*title, *body]
    shall = f"{sentence_case(title[0].shall)}: {body[0].shall}"
    return [Directive(shall, title[0].when or body[0].when, title[0].negative), *body[1:]]


def _shows_the_wrong_way(sentence: Passage, context: Context) -> bool:
    start = sentence.text.lstrip("*_ ")[:1]
    if not start.isascii() and (mark := mark_of(start)):
        return mark == "bad"
    if context.role != "forbidden":
        return False
    # Among things to avoid, what follows the name of a mistake is its remedy.
    return sentence.opens and not re.search(r"(?i)instead|rather|, not |^always|: \w| [—–-] |→", plain(sentence.text))


def implied(sentence: Passage, context: Context, *, foreign: bool, ordered: bool) -> list[Draft]:
    """The rule in a list item that is no instruction by its grammar, but is one by its place or form."""
    text = plain(sentence.text).rstrip(" .")
    boxed = bool(re.match(r"\[[ xX]\]|☐", sentence.text))
    wrong = context.role == "forbidden" or mark_of(sentence.text[:1]) == "bad"
    directive: Directive | None
    if len(text) < 4 or (context.role in ("background", "example") and not boxed):
        return []
    if languages.is_foreign_sentence(text, foreign):
        directive = _in_its_language(text, wrong)
    elif boxed or context.role == "checklist":
        directive = Directive(f"check: {text}" if text.endswith("?") else f"ensure this holds: {text}")
    elif _DESCRIBES.match(text) or _NO_RULE.match(split_label(text)[0]) or text.endswith("?"):
        return []
    elif wrong:
        directive = _against(text)
    else:
        directive = _by_form(text, context) or _by_place(text, context, ordered)
    return [_draft(directive, sentence, context)] if directive else []


def _against(mistake: str) -> Directive:
    """Two negations make a plain instruction: the mistake "Not closing files" says to close them."""
    if omitted := re.match(r"(?i)(?:forgetting|failing|neglecting) to (.+)", mistake):
        return Directive(omitted[1])
    omitted = re.match(r"(?i)not (\w+ing)\b(.*)", mistake)
    if omitted and (verb := plain_form(omitted[1].lower())):
        return Directive(verb + omitted[2])
    shall = f"not {lowered_verb(mistake)}" if is_imperative(mistake) else f"avoid {lowered(mistake)}"
    return Directive(shall, negative=True)


def _by_form(text: str, context: Context) -> Directive | None:
    label, rest = split_label(text)
    if _WHOLE_COMMAND.fullmatch(text):
        return Directive(f"run {text}")
    if re.match(r"`[^`]+` (?:for|to) \w", text):
        return Directive(f"use {text}")
    if is_gerund(label.partition(" ")[0].lower()) and re.search(r"(?i)pitfall|mistake", context.title):
        return Directive(f"avoid {lowered(label)} ({lowered(rest)})", negative=True)
    if not label or "`" in label or _FINITE.search(shielded(rest)):
        return None
    if re.search(r"[<>≤≥]=? ?-?\d", label):
        return Directive(f"treat {label} as: {lowered(rest)}")
    if not rest.startswith("`"):
        return None
    purpose = as_activity(label) if is_command(label) else lowered(label)
    value, remark = split_label(rest)
    if _CODE_ALONE.fullmatch(value):
        return Directive(f"use {value} for {purpose} ({lowered(remark)})")
    return Directive(f"use {rest} for {purpose}" if _CODE_ALONE.fullmatch(rest) else f"use {rest} ({label})")


def _by_place(text: str, context: Context, ordered: bool) -> Directive | None:
    expected = ordered or context.role in ("rules", "steps")
    if expected and is_verb(text.split()[0].lower()) and is_imperative(text, likely=True) and not split_label(text)[0]:
        return Directive(lowered_verb(text))
    if _HEDGED.search(text) or not (context.role == "rules" or (ordered and context.role == "steps")):
        return None
    if text.lower().startswith("no "):
        return Directive(f"have {lowered(text)}", negative=True)
    return Directive(as_fact(text))


def _draft(directive: Directive, sentence: Passage, context: Context) -> Draft:
    when = directive.when or context.when
    if directive.when and context.stated and directive.when != OTHERWISE:
        when = f"{context.when} and {directive.when}"
    shall = directive.shall
    # An order that a "then" gave is not in the sentence, and its first half is no condition.
    ordered = re.search(r"(?i)\b(?:before|after) ", sentence.text)
    if ordered and not (directive.when or directive.negative or context.stated):
        when = occasion(shall) or when
    if context.topic and (dangling := re.match(r"use(?: this| it)?(?= when | for | if )|use (?:this|it)$", shall)):
        shall = f"use {context.topic}{shall[dangling.end() :]}"
    return Draft(
        shall=shall + ("" if re.search(r"(?i)\b(?:before|after)\b", directive.shall) else context.tail),
        when=when,
        stated=bool(directive.when) or context.stated,
        negative=directive.negative,
        step=context.step,
        recap=context.recap,
        passages=[sentence, *([context.source] if context.source else [])],
    )

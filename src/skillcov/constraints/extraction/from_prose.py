"""Constraints from one sentence, read in its context."""

import re

from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.context import Context, is_command, titled
from skillcov.constraints.extraction.drafts import Draft, Passage
from skillcov.constraints.extraction.examples import mark_of
from skillcov.constraints.extraction.grammar import (
    OTHERWISE,
    Directive,
    as_activity,
    as_condition,
    as_rule,
    directives,
    is_imperative,
    lowered_verb,
    split_label,
)
from skillcov.constraints.extraction.lexicon import is_gerund, is_verb
from skillcov.constraints.extraction.sentences import lowered, plain, sentence_case, shielded

_STRESS = re.compile(
    r"(?i)(?:\w+ )?(?:important|critical|warning|caution|rule|required|requirement|mandatory|gotcha|gate)s?"
)
_NO_RULE = re.compile(
    r"(?i)(?:why|example|e\.g\.|reason|rationale|keywords|user|input|question|cause|symptom|pros|cons|optional)s?\b"
)
_DESCRIBES = re.compile(r"(?i)(?:this|these|that|it|they|there|here|the following|see|for (?:example|more|details))\b")
_FINITE = re.compile(r"(?i)\b(?:is|are|was|were|has|have|can|may|will|would|might|does)\b")
_HEDGED = re.compile(r"(?i)^(?:or|and)\b|\b(?:can|may|might|often|sometimes|usually|typically|tends?)\b(?! only| not)")
_WHOLE_COMMAND = re.compile(r"`[\w./~$-]+ [^`=]+`")


def instructions(sentence: Passage, context: Context, *, foreign: bool, before_code: bool = False) -> list[Draft]:
    """What the sentence explicitly tells the agent."""
    text = plain(sentence.text)
    if foreign or languages.is_other_script(text):
        said = [Directive(as_rule(text), negative=languages.forbids(text))] if languages.binds(text) else []
        return [_draft(directive, sentence, context) for directive in said]
    if context.role == "rules" and re.fullmatch(r'["“][^"“”]{20,}["”]', text):
        text = text[1:-1]
    label, rest = split_label(text)
    if _NO_RULE.match(label) or as_condition(label) != ("", ""):
        said = [] if _NO_RULE.match(label) else directives(text, permissive=before_code)
    elif label and (said := directives(rest, permissive=before_code)):
        if is_command(label) or label.lower().startswith(("never ", "always ", "avoid ", "don't ", "do not ")):
            said = _joined(directives(label), said)
        elif re.fullmatch(r"`[^`]+`", label) and not (
            said[0].negative or context.step or said[0].shall.startswith("use ")
        ):
            said = [Directive(f"use {label}", said[0].when or as_activity(said[0].shall))]
        else:
            context = titled(context, label)
    elif (
        re.fullmatch(r"(?i)(?:final )?(?:output|deliverable)s?", label)
        and rest[:1].isalpha()
        and not _FINITE.search(rest)
    ):
        said = [Directive(f"produce {lowered(rest).rstrip('.')}")] if context.role != "example" else []
    elif label and not is_command(label) and not directives(label + " x"):
        said = [Directive(as_rule(rest))] if _STRESS.fullmatch(label) else []
    else:
        said = directives(text, permissive=before_code) if not label or " " in label or is_command(label) else []
    if _shows_the_wrong_way(sentence, context):
        said = [_negated(directive) for directive in said]
    return [_draft(directive, sentence, context) for directive in said]


def _joined(title: list[Directive], body: list[Directive]) -> list[Directive]:
    """An instruction as a title, and the same in more words, are one."""
    if not title:
        return body
    head = title[0]
    if head.negative != body[0].negative or body[0].shall.startswith(as_rule("")):
        return [*title, *body]
    shall = f"{sentence_case(head.shall)}: {body[0].shall}"
    return [Directive(shall, head.when or body[0].when, head.negative), *body[1:]]


def _shows_the_wrong_way(sentence: Passage, context: Context) -> bool:
    start = sentence.text.lstrip("*_ ")[:1]
    if not start.isascii() and (mark := mark_of(start)):
        return mark == "bad"
    return context.role == "forbidden" and not re.search(r"(?i)instead|rather|: \w| [—–-] |→", plain(sentence.text))


def _negated(directive: Directive) -> Directive:
    return directive if directive.negative else Directive(f"not {directive.shall}", directive.when, negative=True)


def implied(sentence: Passage, context: Context, *, foreign: bool, ordered: bool) -> Draft | None:
    """The rule in a list item that is no instruction by its grammar, but is one by its place or form."""
    text = plain(sentence.text).rstrip(" .")
    boxed = bool(re.match(r"\[[ xX]\]|☐", sentence.text))
    if len(text) < 4 or (context.role in ("background", "example") and not boxed):
        return None
    if foreign or languages.is_other_script(text):
        wrong = context.role == "forbidden" or mark_of(sentence.text[:1]) == "bad"
        return _draft(Directive(f"avoid: {text}" if wrong else as_rule(text), negative=wrong), sentence, context)
    label, rest = split_label(text)
    directive = None
    if boxed or context.role == "checklist":
        directive = Directive(f"check: {text}" if text.endswith("?") else f"ensure this holds: {text}")
    elif _DESCRIBES.match(text) or _NO_RULE.match(label) or (text.endswith("?") and not label):
        return None
    elif context.role == "forbidden" or mark_of(sentence.text[:1]) == "bad":
        directive = Directive(
            f"not {lowered_verb(text)}" if is_imperative(text) else f"avoid {lowered(text)}", negative=True
        )
    elif no := re.match(r"(?i)no (.+)", text):
        directive = Directive(f"have no {no[1]}", negative=True) if context.role == "rules" else None
    elif _WHOLE_COMMAND.fullmatch(text):
        directive = Directive(f"run {text}")
    elif re.match(r"`[^`]+` (?:for|to) \w", text):
        directive = Directive(f"use {text}")
    elif re.search(r"[<>≤≥]=? ?-?\d", label) and not _FINITE.search(rest):
        directive = Directive(f"treat {label} as: {lowered(rest)}")
    elif label and is_gerund(label.partition(" ")[0].lower()) and re.search(r"(?i)pitfall|mistake", context.title):
        directive = Directive(f"avoid {lowered(label)} ({lowered(rest)})", negative=True)
    elif label and "`" not in label and rest.startswith("`") and not _FINITE.search(shielded(rest)):
        purpose = as_activity(label) if is_command(label) else lowered(label)
        value, remark = split_label(rest)
        if re.fullmatch(r"`[^`]*`", value):
            directive = Directive(f"use {value} for {purpose} ({lowered(remark)})")
        else:
            directive = Directive(
                f"use {rest} for {purpose}" if re.fullmatch(r"`[^`]*`", rest) else f"use {rest} ({label})"
            )
    elif (ordered or context.role in ("rules", "steps")) and not label and is_verb(text.split()[0].lower()):
        directive = Directive(lowered_verb(text)) if is_imperative(text, likely=True) else None
    binding = context.role == "rules" or (ordered and context.role == "steps")
    if not directive and binding and not _HEDGED.search(text):
        directive = Directive(as_rule(text))
    return directive and _draft(directive, sentence, context)


def _draft(directive: Directive, sentence: Passage, context: Context) -> Draft:
    when = directive.when or context.when
    if directive.when and context.stated and directive.when != OTHERWISE:
        when = f"{context.when} and {directive.when}"
    return Draft(
        shall=directive.shall + ("" if re.search(r"(?i)\b(?:before|after)\b", directive.shall) else context.tail),
        when=when,
        stated=bool(directive.when) or context.stated,
        negative=directive.negative,
        step=context.step,
        passages=[sentence, *([context.source] if context.source else [])],
    )

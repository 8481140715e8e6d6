"""Constraints from one sentence, read in its context."""

import re

from skillcov.constraints.extraction import languages
from skillcov.constraints.extraction.context import Context, is_command, titled
from skillcov.constraints.extraction.drafts import Draft, Passage
from skillcov.constraints.extraction.examples import mark_of
from skillcov.constraints.extraction.grammar import (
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

_STRESS = re.compile(r"(?i)(?:\w+ )?(?:important|critical|warning|caution|rule|required|requirement|mandatory|gotcha|gate)s?")
_NO_RULE = re.compile(r"(?i)(?:why|example|e\.g\.|reason|rationale|keywords|user|input|question|cause|symptom|pros|cons|optional)s?\b")
_DESCRIBES = re.compile(r"(?i)(?:this|these|that|it|they|there|here|the following|see|for (?:example|more|details))\b")
_FINITE = re.compile(r"(?i)\b(?:is|are|was|were|has|have|can|may|will|would|might|does)\b")
_WHOLE_COMMAND = re.compile(r"`[\w./~$-]+ [^`=]+`")


def instructions(sentence: Passage, context: Context, *, foreign: bool, before_code: bool = False) -> list[Draft]:
    """What the sentence explicitly tells the agent."""
    text = plain(sentence.text)
    if foreign or languages.is_other_script(text):
        said = [Directive(as_rule(text), negative=languages.forbids(text))] if languages.binds(text) else []
        return [_draft(directive, sentence, context) for directive in said]
    label, rest = split_label(text)
    if _NO_RULE.match(label) or as_condition(label) != ("", ""):
        said = [] if _NO_RULE.match(label) else directives(text, permissive=before_code)
    elif label and (said := directives(rest, permissive=before_code)):
        if is_command(label) or label.lower().startswith(("never ", "always ", "avoid ", "don't ", "do not ")):
            said = _joined(directives(label), said)
        else:
            context = titled(context, label)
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
    elif _DESCRIBES.match(text) or _NO_RULE.match(label):
        return None
    elif context.role == "forbidden" or mark_of(sentence.text[:1]) == "bad":
        directive = Directive(f"not {lowered_verb(text)}" if is_imperative(text) else f"avoid {lowered(text)}", negative=True)
    elif no := re.match(r"(?i)no (.+)", text):
        directive = Directive(f"have no {no[1]}", negative=True) if context.role == "rules" else None
    elif _WHOLE_COMMAND.fullmatch(text):
        directive = Directive(f"run {text}")
    elif label and is_gerund(label.partition(" ")[0].lower()) and re.search(r"(?i)pitfall|mistake", context.title):
        directive = Directive(f"avoid {lowered(label)} ({lowered(rest)})", negative=True)
    elif label and "`" not in label and rest.startswith("`") and not _FINITE.search(shielded(rest)):
        purpose = as_activity(label) if is_command(label) else lowered(label)
        directive = Directive(f"use {rest} for {purpose}" if re.fullmatch(r"`[^`]*`", rest) else as_rule(text))
    elif (ordered or context.role in ("rules", "steps")) and not label and is_verb(text.split()[0].lower()):
        directive = Directive(lowered_verb(text)) if is_imperative(text, likely=True) else None
    if not directive and (context.role == "rules" or (ordered and context.role == "steps")):
        directive = Directive(as_rule(text))
    return directive and _draft(directive, sentence, context)


def _draft(directive: Directive, sentence: Passage, context: Context) -> Draft:
    when = directive.when or context.when
    if directive.when and context.stated:
        when = f"{context.when} and {directive.when}"
    return Draft(
        shall=directive.shall + (context.tail if context.tail.lower() not in directive.shall.lower() else ""),
        when=when,
        stated=bool(directive.when) or context.stated,
        negative=directive.negative,
        step=context.step,
        passages=[sentence, *([context.source] if context.source else [])],
    )

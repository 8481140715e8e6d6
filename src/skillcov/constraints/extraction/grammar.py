"""From an English sentence to what it tells the agent to do, and when."""

import re

from msgspec import Struct
from msgspec.structs import replace

from skillcov import late
from skillcov.constraints.extraction import lexicon
from skillcov.constraints.extraction.imperatives import is_imperative
from skillcov.constraints.extraction.lexicon import gerund, is_gerund, is_verb
from skillcov.constraints.extraction.person import as_clause
from skillcov.constraints.extraction.sentences import lowered, shielded


class Directive(Struct, frozen=True):
    shall: str
    when: str = ""
    negative: bool = False


def _pattern(source: str) -> re.Pattern[str]:
    return late.pattern(source, re.IGNORECASE)


OTHERWISE = "otherwise"
"""Stands for a condition that only the sentence before can give."""

_RULE = "follow the rule: "
_YOU = r"(?:you|we|one|(?:the )?(?:agent|assistant|model)|claude|codex)"
_OPENERS = _pattern(
    r"(?:(?:then|next|now|also|finally|lastly|please|simply|just|so|and|but|or|instead|additionally|again|second|third"
    r"|in addition|similarly|hence|therefore|thus|however|afterwards?|in general|generally|ideally|importantly"
    r"|by default|note that"
    r"|in (?:that|this) case|for best results|if so|remember(?: that)?(?=[,:]| that))[,:]? )+"
)
_MANNER = _pattern(
    r"(?:always|only|first|still|otherwise|either|(?!apply|supply|reply|rely|multiply|optionally|early)[a-z]{3,}ly),? "
)
_NEVER = _pattern(
    rf"(?!may |can ?not)(?:{_YOU} )?(?:(?:must|should|shall|may|can) ?(?:not|(never))|(?:mustn|shouldn)['’]t"
    r"|(never)(?: ever)?"
    r"|do not|don['’]?t|under no circumstances(?: should you)?|try not to|be careful not to|take care not to),? "
)
_MUST = _pattern(
    rf"(?:(?:{_YOU}(?: will|['’]ll| also| still)? )(?:must|should|shall|needs? to|ha(?:ve|s) to|(?:are"
    r"|is) (?:required|expected) to)"
    r"|must|should|need to|(?:be|make) sure to|remember to|(?:do not|don['’]t) forget to|take care to|try to"
    r"|it(?: is|['’]s)(?: (?!not|never|rarely|no )\w+){0,3}? (?:recommended|important|essential|critical|crucial"
    r"|best|better|necessary|advisable"
    r"|suggested|required|mandatory|good practice|a good idea) to|your (?:job|task|goal) is to"
    r"|we recommend that you) (?:also )?"
)
_MAY = _pattern(rf"{_YOU} (?:can|could) (?:also )?")
_MODAL = _pattern(
    r" (?:must|should|shall|needs? to|ha(?:s|ve) to)( not| never|n['’]t)?(?: always| also)?( only)? (\w+)"
)
_DEMANDED = _pattern(
    r"\b(?:is|are) (?:strictly |strongly |highly |always |both )?(?:(not allowed|not permitted|forbidden|prohibited"
    r"|banned|discouraged"
    r"|not recommended|deprecated|never \w+ed)|required|mandatory|recommended|preferred)\b"
)
_LIMITED = _pattern(
    r"^[^,;:]{2,60} (?:requires|expects|only (?:support|accept|allow)s?|(?:support|accept|allow)s? only)\b"
)
_CONDITION = _pattern(
    r"(?:only |even )?(if|when|whenever|once|as soon as|in case|where|while|unless|before|after|until|upon|during|for"
    r"|in order to|to|on|in|inside|within|with|without|given|from|at|as|since|because|although|based on|depending on) "
)
_TRAILING_CONDITION = _pattern(r",? (?:if|when|whenever) (?=\S+ \S)")
_VAGUE = _pattern(r"(?:needed|possible|necessary|appropriate|helpful|required)(?: \(.*)?")
_ASKS_WHETHER = _pattern(
    r"\b(?:only|even|except|especially|check|see|ask|verify|determine|test|know|note|as|and|or|of)$"
)
_JOINT = _pattern(
    r"; | [—–] | --? |—|,? (?:and )?then |,? (?:and|but) (?=never |do not |don['’]t |always )|, (?=never |do not )"
)
_EXPLANATION = _pattern(
    r"(?:; | [—–] | --? |, (?:as|since|because) )(?:this|these|it|they|you would)\b(?!.*(?:`|\b(?:must|should|only)\b))"
)
_ORDERING = _pattern(r"(?<!only)(?<!even) (before|after) (you )?([a-z]+)\b([^,;:(—–]*?)(?: to \w.*| so .*| \(.*)?$")
# "Before going on" is no situation, and "it" would point at nothing.
_NO_OCCASION = _pattern(
    r"(?:proceed|continu|start|beginn|go|do|mov|consider)ing\b|(?:us|pass)ing(?: in | as |$)"
    r"|\w+ (?:it|them|this|that|these|those)\b"
)
_PURPOSE = _pattern(r"(?:avoid|prevent|ensure|keep|make|improve|reduce|save|get|be|achieve|maximi[sz]e|minimi[sz]e)\b")
_LABEL = late.pattern(r"([^:：]{1,70}?)(?:[:：]| [—–]| --?(?= )| ?→| ->|—) ?(?=\S)")
_POINTER = _pattern(
    r"(?:see|note|notice|imagine|suppose|refer to|learn more|feel free|let['’]s|think of|keep in mind|be aware"
    r"|remember that"
    r"|(?:use|invoke|apply|activate|load|trigger) (?:this|the) (?:skill|guide)|invoke when|use cases?|check out"
    r"|(?:check|consult|visit) the (?:\w+ )?(?:documentation|docs) (?:of|at))\b"
)


def split_label(text: str) -> tuple[str, str]:
    """`Line length: wrap at 80` gives its label and the rest. Without a label, the first is empty."""
    match = _LABEL.match(shielded(text))
    if not match or match[1].count(" ") > 6 or text[match.end() :].startswith("//"):
        return "", text
    return text[: match.end(1)], text[match.end() :]


def directives(sentence: str, *, permissive: bool = False) -> list[Directive]:
    """One for each obligation. `permissive` takes "you can" for an instruction, as it is before an example."""
    found: list[Directive] = []
    text = sentence.rstrip(" .!:")
    if text.endswith("?") and ":" not in text:
        return []
    when, tail, main = _fronted(text, permissive)
    shape = shielded(main)
    starts = [(0, 0)] + [
        joint.span() for joint in list(_JOINT.finditer(shape))[:8] if _stands_alone(main[joint.end() :], joint[0])
    ]
    for (before, start), (end, _) in zip(starts, [*starts[1:], (len(main), 0)], strict=True):
        own_when, own_tail, clause = _fronted(main[start:end].rstrip(" ,"), permissive)
        if not (directive := _clause(clause, permissive)):
            continue
        reason = _EXPLANATION.search(shielded(directive.shall))
        shall = directive.shall[: reason.start() if reason else None] + (own_tail or tail)
        condition = own_when or (OTHERWISE if clause.lower().startswith(OTHERWISE) else when)
        if not condition:
            shall, condition = _trailing_condition(shall)
        if found and "then" in main[before:start] and not found[-1].negative:
            shall += f" after {as_activity(found[-1].shall)}" if len(found[-1].shall) < 120 else " afterwards"
        found.append(replace(directive, shall=shall, when=condition))
    return found


def _stands_alone(clause: str, joint: str) -> bool:
    main = _fronted(clause, False)[2]
    said = _clause(main, False)
    if not said or said.shall.startswith(_RULE):
        return False
    # A short clause, or one about "it", means nothing without the clause before.
    leans = re.match(r"(?:\S+ ){1,3}?(?:it|them|that|those|this|so)\b", main) or main.count(" ") < 2
    shares_object = "and" in joint and re.match(r"(?:not|never) \w+ (?:with|in|on|to|at)\b", said.shall)
    return not (leans or shares_object) or (joint.strip() == ";" and main != clause)


def _fronted(text: str, permissive: bool, depth: int = 2) -> tuple[str, str, str]:
    """The condition that opens a sentence, the part of it that belongs with the behaviour, and the main clause."""
    text = text[opener.end() :] if (opener := _OPENERS.match(text)) else text
    if not depth or not _CONDITION.match(text):
        return "", "", text
    breaks = list(re.finditer(r"[,:] (?:then )?| (?:then|→|->|—|--) ", shielded(text)))[:8]
    for pause in breaks:
        # In "If a, b, or c, do d" the main clause cannot start with "or".
        if text.startswith(("or ", "and "), pause.end()):
            continue
        inner_when, inner_tail, main = _fronted(text[pause.end() :], permissive, depth - 1)
        if _clause(main, permissive):
            when, tail = as_condition(text[: pause.start()])
            return " and ".join(filter(None, (when, inner_when))), inner_tail + tail, main
    return "", "", text


def as_condition(phrase: str) -> tuple[str, str]:
    """An opening phrase as what follows "When", and what has to follow the behaviour instead."""
    if not (lead := _CONDITION.match(phrase)):
        return "", ""
    word, rest = lead[1].lower(), phrase[lead.end() :]
    acts = is_gerund(rest.partition(" ")[0].lower())
    tail = f" {lowered(phrase)}"
    if phrase.lower().startswith(("only", "even")):
        return "", tail
    if word in ("if", "when", "whenever", "once", "as soon as", "where", "while"):
        return (as_clause(rest), "") if not _VAGUE.fullmatch(rest) else ("", tail)
    if word in ("to", "in order to") and is_verb(rest.partition(" ")[0].lower()):
        return ("", tail) if _PURPOSE.match(rest) else (as_activity(rest), "")
    if word == "for" and not re.match(r"(?i)each|every|all|example|instance|better|best|more|faster", rest):
        return rest if acts else f"dealing with {rest}", ""
    if word in ("before", "after"):
        return rest if acts else "", tail
    return "", "" if word in ("since", "because", "although", "as") or rest.lower() in ("example", "instance") else tail


def as_activity(imperative: str) -> str:
    """`load and clean the data` gives `loading and cleaning the data`."""
    words = imperative.split(" ")
    start = int(len(words) > 1 and bool(_MANNER.fullmatch(words[0] + " ")))
    words[start] = gerund(words[start].lower().rstrip(",")) + "," * words[start].endswith(",")
    for place in range(start + 1, min(len(words) - 1, start + 3)):
        if words[place] in ("and", "or", "&", "+") and is_verb(words[place + 1].lower()):
            words[place + 1] = gerund(words[place + 1].lower())
    return " ".join(words)


def _trailing_condition(shall: str) -> tuple[str, str]:
    shape = shielded(shall)
    match = _TRAILING_CONDITION.search(shape)
    if not match or _ASKS_WHETHER.search(shape[: match.start()]) or "only" in shape[: match.start()].lower():
        return shall, ""
    if (
        re.search(r"[,;:—]| - | and ", shape)
        or " " not in shape[: match.start()]
        or _VAGUE.fullmatch(shall, match.end())
    ):
        return shall, ""
    return shall[: match.start()], as_clause(shall[match.end() :])


def occasion(shall: str) -> str:
    """`run the tests before tagging a release` is owed when `tagging a release`."""
    if not (order := _ORDERING.search(shielded(shall))):
        return ""
    verb, rest = order[3].lower(), shall[order.start(4) : order.end(4)]
    if not (is_verb(verb) if order[2] else is_gerund(verb)):
        return ""
    activity = (gerund(verb) if order[2] else verb) + rest
    return "" if _NO_OCCASION.match(activity) else activity


def _clause(text: str, permissive: bool) -> Directive | None:
    text = text[opener.end() :] if (opener := _OPENERS.match(text)) else text
    if not text or _POINTER.match(text):
        return None
    must = _MUST.match(text) or (_MAY.match(text) if permissive else None)
    if (never := _NEVER.match(text)) and not (must and "forget" in must[0]):
        word = "never" if never[1] or never[2] else "not"
        rest = lowered_verb(text[never.end() :])
        if re.match(r"(?:need|have|know|want|worry|hesitate)\b", rest):
            return None
        verb = rest.partition(" ")[0]
        acts = verb.isalpha() and verb not in lexicon.FUNCTION_WORDS and not verb.endswith("ed")
        return Directive(
            f"{word} {rest}" if is_verb(verb) or verb == "do" or acts or word == "not" else as_rule(text), negative=True
        )
    if must:
        rest = lowered_verb(text[must.end() :])
        return Directive(rest, negative=rest.startswith("avoid ")) if not re.match(r"see|now ", rest) else None
    manner = _MANNER.match(text)
    rest = text[manner.end() :] if manner else text
    if re.match(r"(?i)avoid\b|refrain from ", rest):
        return Directive(lowered_verb(rest), negative=True)
    word = manner[0].lower().rstrip(", ") if manner else ""
    if is_imperative(rest, likely=word in ("always", "first")):
        return Directive((f"{word} " if word not in ("", "always", "otherwise") else "") + lowered_verb(rest))
    return _requirement(text)


def lowered_verb(text: str) -> str:
    verb, space, rest = text.partition(" ")
    return (verb if "`" in verb else verb.lower()) + space + rest


def _requirement(text: str) -> Directive | None:
    """A rule about a thing: "Names must be short", "Tabs are forbidden"."""
    shape = shielded(text)
    if modal := _MODAL.search(shape):
        subject, verb, rest = lowered(text[: modal.start()]), modal[3].lower(), text[modal.end() :]
        if re.search(r"(?i)\b(?:skill|this|users?|it|that|which|what|how|why|no|not|n['’]t|may|might)$", subject):
            return None
        if re.search(r"(?i)\b(?:that|which|where) [^,;:]*$", shape[: modal.start()]) and re.search(
            r"(?i)^(?:this|it)\b|s (?:the|an?) ", subject
        ):
            return None
        if re.search(r"(?i)\b(?:you|we)$|[,;:]|\b(?:is|are|if|when)\b", shape[: modal.start()]):
            return Directive(as_rule(text), negative=bool(modal[1]))
        plural = _is_plural(shape[: modal.start()].lower())
        finite = ("are" if verb == "be" else verb) if plural else lexicon.third_person(verb)
        if modal[1]:
            finite = f"{finite} not" if verb == "be" else f"{'do' if plural else 'does'} not {verb}"
        return Directive(f"ensure that {subject}{modal[2] or ''} {finite}{rest}", negative=bool(modal[1]))
    if "`" in text and _LIMITED.search(shape) and not re.match(r"(?i)this|it|they", text):
        return Directive(as_rule(text))
    if re.match(r"(?i)the following [^,;]* required$", text):
        return Directive(f"use {lowered(re.sub(r' (?:is|are) required$', '', text))}")
    if (demanded := _DEMANDED.search(shape)) and not re.search(
        r"(?i)\b(?:no|if|when|what|that|which)\b", shape[: demanded.start()]
    ):
        return Directive(as_rule(text), negative=bool(demanded[1]))
    return None


def _is_plural(subject: str) -> bool:
    tokens = re.sub(r"\([^)]*\)", "", subject).split()
    head = tokens[: next((n for n, token in enumerate(tokens) if n and token in lexicon.PREPOSITIONS), len(tokens))]
    return bool(head) and ("and" in head or head[-1] == "they" or bool(re.search(r"[^siu]s$", head[-1])))


def as_rule(text: str) -> str:
    """For a rule that is not worded as an action."""
    return _RULE + text.rstrip(" .:")


def as_fact(text: str) -> str:
    """For a statement that binds because of where it stands: "Constants start with a capital"."""
    shape = shielded(text)
    verb = re.match(r"(?!(?:Th[ei]se?|They|There|That)\b)[\w -]{1,40}?(?:[^\Wsiu]s (\w+)|\w (is|are)) ", shape)
    if verb and not re.search(r"[:!;]", shape) and (verb[2] or verb[1] in lexicon.CLEAR_VERBS | {"are"}):
        return f"ensure that {lowered(text).rstrip(' .')}"
    names_a_means = re.match(r"\S*[A-Z`]\S* for \w[^:]*$", shape[1:])
    return f"use {text}" if names_a_means else as_rule(text)

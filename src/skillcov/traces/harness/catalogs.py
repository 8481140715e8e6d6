"""The skills that a harness offered, and those that it refused at start-up."""

import re

from skillcov.model.trace import Offer, Rejection
from skillcov.traces.harness.markers import name_in_path, tag

_REJECTIONS = (
    r"(?:[Ff]ailed to (?:load|parse) skill|[Ss]kipping (?:invalid )?skill|[Ii]nvalid skill)(?: file)?(?: at| from| in)?"
    r""" ['"]?([^\n'"]{1,300}?)['"]?: ([^\n]+)""",
    r"path=<([^>\n]{1,300})> \| (?:failed to load skill(?: from sandbox)?|skipping skill due to error): ([^\n]+)",
    r"Skipping invalid skill '([^'\n]{1,300})' in (?:directory|bucket) '[^'\n]{0,300}': ([^\n]+)",
    r"(?:Skipping|Invalid YAML in|Cannot load SKILL\.md at|Error decoding|Error parsing skill file) "
    r"([^\n]{1,300}?[\\/]SKILL\.md): ([^\n]+)",
    r"Skill at ([^\n]{1,300}?[\\/]SKILL\.md) (failed [^\n;]+)",
    r"^\W{0,4}(\S[^\n]{0,300}?[\\/]SKILL\.md): ((?:missing|invalid|failed)[^\n]+)",
)


def catalog_in(text: str) -> list[Offer] | None:
    """The catalog in a system prompt, a tool's description or the like. None if there is none."""
    if "<available_skills>" in text:
        return _from_xml(text)
    if "### Available skills" in text:
        return _from_codex(text)
    if "**Available Skills:**" in text:
        entries = r"^- \*\*([^*\n]+)\*\*: ([^\n]*+)(?>(?:\n  [^\n`]*+(?=\n))*)(?:\n\s*+-> Read `([^`\n]+)`)?"
        return [
            Offer(*entry) for entry in re.findall(entries, text.partition("**Available Skills:**")[2], re.MULTILINE)
        ]
    if "The following skills are available for use with the Skill tool" in text:
        return listed(text.partition("with the Skill tool")[2].partition("</system-reminder>")[0])
    return None


def listed(text: str) -> list[Offer]:
    """Entries of the form `- NAME: description`. A name may hold colons, and a description may run over lines."""
    offers = []
    for entry in ("\n" + text).split("\n- ")[1:]:
        name, _, description = entry.partition(": ")
        name = name.strip().removesuffix(":")
        if name and " " not in name and "\n" not in name:
            offers.append(Offer(name, description.strip()))
    return offers


def rejections_in(text: str) -> list[Rejection]:
    """From a harness's own warnings; never from what a tool or a person wrote."""
    if "skill" not in text.lower():
        return []
    found = (match for pattern in _REJECTIONS for match in re.findall(pattern, text, re.MULTILINE))
    rejections = (Rejection(name_in_path(place), reason.strip()) for place, reason in found)
    return [rejection for rejection in rejections if rejection.name and " " not in rejection.name]


def _from_xml(text: str) -> list[Offer]:
    from html import unescape

    offers = []
    for section in text.split("<available_skills>")[1:]:
        for entry in section.partition("</available_skills>")[0].split("<skill>")[1:]:
            if name := tag("name", entry):
                offers.append(
                    Offer(unescape(name), unescape(tag("description", entry)), unescape(tag("location", entry)))
                )
    return offers


def _from_codex(text: str) -> list[Offer]:
    roots = dict(re.findall(r"^- `(r\d+)` = `([^`\n]+)`", text, re.MULTILINE))
    section = text.partition("### Available skills")[2].partition("\n### ")[0].partition("</skills_instructions>")[0]
    offers = []
    for offer in listed(section):
        description, found, path = offer.description.rpartition("(file: ")
        alias, slash, rest = path.partition(")\n")[0].removesuffix(")").partition("/")
        offers.append(
            Offer(offer.name, description.strip(), roots.get(alias, alias) + slash + rest) if found else offer
        )
    return offers

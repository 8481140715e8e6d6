"""How harnesses word the loading of a skill, and its refusal.

A marker counts only at the very start of a skill tool's output or of a message, so that quoting one loads nothing.
"""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from skillcov.model.trace import Route
from skillcov.traces.harness.arguments import PLACEHOLDERS
from skillcov.traces.harness.serialised import decoded, reports_failure, text_within
from skillcov.traces.harness.tools import plain_tool
from skillcov.traces.jsontext import mapping, string

BASE_DIRECTORY = "Base directory for this skill: "

BUILT_IN_COMMANDS = ("init", "review", "security-review", "pr-comments", "statusline", "insights", "commit-push-pr")
"""Commands that inject a prompt of the harness's own. A skill of the same name shows its base directory."""

_LOAD_TOOLS = ("skill", "skills", "activate_skill", "invoke_skill", "load_skill", "use_skill", "skills_read")
_NAME_ARGUMENTS = ("skill", "skill_name", "skillName", "name", "command", "id", "package")
_REFUSAL = (
    r"""(?:Error: )?(?:Unknown skill:? ['"]?(?P<a>[^\s'"]+)|Unable to load skill (?P<b>\S+)"""
    r"""|Skill ['"`]?(?P<c>[^\s'"`]+)['"`]? (?:was |is )?"""
    r"(?:not found|not available|disabled|cannot be|does not exist)"
    r"""|Skill not found(?:: (?P<d>\S+))?|No such skill|params/name must"""
    r"|(?:Failed to|Could not) (?:load|activate|read|find) skill)"
    r"""|Error(?: executing [^\n:]{1,80})?: |\[?ERROR\b|Tool execution (?:denied|failed|cancelled)"""
    r"|Traceback \(most recent call last\)"
)
_ACKNOWLEDGEMENT = (
    r'Launching skill: (?P<a>\S+)|Skill "(?P<b>[^"\n]+)" (?:loaded successfully|completed \(forked|launched \(forked)'
    r"|Skill \*\*(?P<c>[^*\n]+)\*\* activated|Skill '(?P<d>[^'\n]+)' activated \(no instructions"
)
# The body starts where a pattern ends, and ends at the text beside it.
_RESULTS = (
    (r'<activated_skill name="(?P<name>[^"\n]+)">\s*+(?:<instructions>)?', "</instructions>"),
    (r'<skill_content name="(?P<name>[^"\n]+)">\s*+(?:# Skill: [^\n]*+)?', "\n" + BASE_DIRECTORY),
    (r"## Skill: (?P<name>\S+)\s*+(?:\*\*Base directory\*\*: (?P<folder>[^\n]*+))?", ""),
    (r"Tool: invoke_skill.{0,200}?\[skill: (?P<name>[^\]\n]+)\]", ""),
    (r"\[skill: (?P<name>[^\]\n]+)\]", ""),
    (r'<command-message>The "(?P<name>[^"\n]+)" skill is .{0,400}?Base Path: (?P<folder>[^\n]*+)', ""),
    (BASE_DIRECTORY + r"(?P<folder>[^\n]*+)", ""),
)
_MESSAGES: tuple[tuple[str, str, Route], ...] = (
    (r"<skill>\s*+<name>(?P<name>[^<\n]+)</name>\s*+<path>(?P<path>[^<\n]*+)</path>", "</skill>", "mention"),
    (
        r'<skill name="(?P<name>[^"\n]+)" location="(?P<path>[^"\n]*+)">\s*+(?:References are relative[^\n]*+)?',
        "</skill>",
        "slash",
    ),
    (
        r'<skill-context name="(?P<name>[^"\n]+)">\s*+(?:' + BASE_DIRECTORY + r"(?P<folder>[^\n]*+))?",
        "</skill-context>",
        "slash",
    ),
    (r'<skill_content name="(?P<name>[^"\n]+)">\s*+(?:# Skill: [^\n]*+)?', "</skill_content>", "slash"),
    (r"I'm invoking the skill `(?P<name>[^`\n]+)`\.[^\n]*+(?=\n)", "\n---\n\n**User request:**", "slash"),
    (r"I'm invoking the skill `(?P<name>[^`\n]+)`\.[^\n]*+(?=\n)", "", "slash"),
)
_COMMAND_TRAILER = ("\n\n" + BASE_DIRECTORY, "Relative paths in this skill")
"""OpenCode marks a slash command's body only at its end."""
_TRIGGER_HEADING = (
    r"\s*+The following information has been included.*\s*+(?:It may or may not be relevant.*\s*+)?"
    r"(?:Skill location: (?P<path>.*)\s*+(?:\(Use this path.*)?)?"
)
_MESSAGE_OPENINGS = ("<skill", "I'm invoking the skill `")


class Marked(NamedTuple):
    """A skill as a harness presented it. Any part may be missing."""

    name: str = ""
    body: str = ""
    path: str = ""
    route: Route = "tool"
    request: str = ""
    """What the user wrote beside it."""


@lru_cache(maxsize=1024)
def name_arguments(tool: str, load_tools: tuple[str, ...]) -> tuple[str, ...]:
    """The arguments that may name the skill, or none if `tool` loads no skills."""
    plain = plain_tool(tool)
    for setting in load_tools:
        name, _, argument = (setting, "", "") if setting == tool else setting.partition(":")
        if plain_tool(name.strip()) == plain:
            return (argument.strip(),) if argument.strip() else (*_NAME_ARGUMENTS, "*")
    return _NAME_ARGUMENTS if plain in _LOAD_TOOLS or plain.endswith("_load_skill") else ()


def requested(arguments: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    """The skill that a load tool was asked for. None when it was asked for something else, such as a resource."""
    resource = string(arguments, "resource")
    if (resource and not resource.lower().endswith("skill.md")) or arguments.get("cursor"):
        return None
    if string(arguments, "action") in ("list", "search", "unload", "deactivate", "create", "delete"):
        return None
    name = string(arguments, *keys) or (string(arguments, *arguments) if "*" in keys else "")
    return "" if name in PLACEHOLDERS else name_in_path(name.strip().lstrip("/$"))


def name_in_path(path: str) -> str:
    parts = [part for part in re.split(r"[\\/]", path) if part and part.lower() != "skill.md"]
    return parts[-1] if parts else ""


def refusal(output: str) -> Marked | None:
    """The skill, if named, of a refusal. Several harnesses mark these as successes."""
    if output.startswith("{") and reports_failure(mapping(decoded(output))):
        return Marked()
    match = re.match(_REFUSAL, output)
    return Marked(_named(match).rstrip(".")) if match else None


def acknowledged(output: str) -> str:
    """The skill that a load tool says it loaded, when the body comes separately or not at all."""
    match = re.match(_ACKNOWLEDGEMENT, output)
    return _named(match) if match else ""


def in_result(output: str) -> Marked:
    """The skill in a load tool's output."""
    output = output.lstrip()
    if data := decoded(output):
        body = string(data, "instructions", "contents", "content", "body", "result", "output") or text_within(data)
        return Marked(string(data, "skill_name", "name"), body)
    for pattern, closing in _RESULTS:
        if match := re.match(pattern, output, re.DOTALL):
            body = output[match.end() :]
            marked = _marked(match, body.rpartition(closing)[0] or body if closing else body)
            if BASE_DIRECTORY in closing and (folder := re.search(closing + r"(?:file://)?([^\n]*+)", body)):
                return marked._replace(path=_file_in(folder[1]))
            return marked
    trailer = r"\n(?:---\n(?:Allowed tools|Compatibility|Location): |\nAvailable resources:\n)"
    location = re.search(r"^Location: ([^\n]+)", output, re.MULTILINE)
    return Marked("", re.split(trailer, output, maxsplit=1)[0].strip("\n"), location[1] if location else "")


def in_message(text: str) -> list[Marked]:
    """The skills that a harness wrapped and put in the user's place."""
    if text.startswith(_MESSAGE_OPENINGS):
        for pattern, closing, route in _MESSAGES:
            if (match := re.match(pattern, text)) and closing in text:
                body, _, request = text[match.end() :].rpartition(closing) if closing else (text[match.end() :], "", "")
                return [_marked(match, body)._replace(route=route, request=request.strip())]
    if _COMMAND_TRAILER[0] in text:
        body, _, rest = text.partition(_COMMAND_TRAILER[0])
        folder, _, rest = rest.removeprefix("file://").partition("\n")
        # A quoted tool result or an example holds the same lines, within a wrapping of its own.
        if rest.startswith(_COMMAND_TRAILER[1]) and "<skill_content" not in body and body.count("```") % 2 == 0:
            request = rest.partition("\n")[2].strip()
            return [Marked(name_in_path(folder.strip()), body.strip(), _file_in(folder), "slash", request)]
    if text.startswith("<EXTRA_INFO>"):
        return [marked for marked in triggered(text) if marked.name]
    if text.startswith("<manually_attached_skills>"):
        attached, _, request = text.rpartition("</manually_attached_skills>")
        parts = re.split(
            r"^Skill Name: ([^\n]+)\nPath: ([^\n]+)\n(?:SKILL.md content:\n)?", attached, flags=re.MULTILINE
        )
        triples = zip(parts[1::3], parts[3::3], parts[2::3], strict=True)
        return [Marked(name, body.strip(), path, "slash", request.strip()) for name, body, path in triples]
    return []


def triggered(text: str) -> list[Marked]:
    """The skills that OpenHands added to a message for a keyword. Only those that give their location are named."""
    skills = []
    for section in text.split("<EXTRA_INFO>")[1:]:
        heading = re.match(_TRIGGER_HEADING, section)
        path = heading["path"] or "" if heading else ""
        body = section[heading.end() if heading else 0 :].rpartition("</EXTRA_INFO>")[0]
        skills.append(Marked(name_in_path(path).removesuffix(".md"), body.strip(), path, "mention"))
    return skills


def in_system_prompt(text: str) -> list[Marked]:
    """The skills that a harness keeps always on."""
    if "<REPO_CONTEXT>" not in text:
        return []
    parts = re.split(r"^\[BEGIN context from \[([^\]\n]+)\]\]\n", text, flags=re.MULTILINE)
    bodies = (body.partition("[END Context]")[0].strip() for body in parts[2::2])
    return [Marked(name, body, route="preload") for name, body in zip(parts[1::2], bodies, strict=True)]


def in_body(text: str) -> Marked:
    """The skill in the message that follows Claude Code's acknowledgement or slash command."""
    if re.match(r"Skill /\S+ is already loaded|\(Re-invocation of /", text):
        return Marked()
    folder = ""
    if text.startswith(BASE_DIRECTORY):
        folder, _, text = text.removeprefix(BASE_DIRECTORY).partition("\n")
    body = text.rpartition("\n\nARGUMENTS: ")[0] or text
    return Marked(name_in_path(folder.strip()), body.strip("\n"), _file_in(folder))


def in_attached_file(path: str, content: object) -> Marked | None:
    """A SKILL.md that `@path` brought, unless it is only the frontmatter or lines from further down."""
    file = mapping(mapping(content).get("file"))
    text = string(file, "content")
    body = text.partition("\n---")[2] if text.startswith("---") else text
    if file.get("startLine", 1) != 1 or not re.search(r"^[^#\s]", body, re.MULTILINE):
        return None
    return Marked(name_in_path(path), text, path, "mention")


def tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def _named(match: re.Match[str]) -> str:
    return next(filter(None, match.groups()), "")


def _file_in(folder: str) -> str:
    folder = folder.strip().rstrip("/\\")
    return folder if not folder or folder.lower().endswith("skill.md") else folder + "/SKILL.md"


def _marked(match: re.Match[str], body: str) -> Marked:
    found = match.groupdict()
    path = found.get("path") or _file_in(found.get("folder") or "")
    return Marked(found.get("name") or name_in_path(path), body.strip(), path)

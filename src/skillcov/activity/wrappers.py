"""Seeing through programs that only start another: `sudo`, `timeout`, `uv run`, `python -m`, `bash -c`."""

import re
from collections.abc import Collection

from msgspec import Struct

from skillcov import late
from skillcov.activity.paths import program_name
from skillcov.activity.syntax import MAX_NESTING, Dialect

Words = tuple[str, ...]


class _Wrapper(Struct, frozen=True):
    valued: str = ""
    """Options that take a value."""
    operands: int = 0
    """Words between its options and the command."""
    inert: str = ""
    """Options with which it starts nothing."""


_UV = _Wrapper(
    "--with --with-requirements --with-editable --python -p --project --directory --package --extra --group "
    "--env-file --from --index --index-url -w"
)
_NPX = _Wrapper("-p --package -w --workspace --filter")
_CONDA = _Wrapper("-n --name -p --prefix --cwd")
_WRAPPERS = {
    "sudo": _Wrapper("-u -g -h -p -C -D -R -T -U --user --group", inert="-l -v -k -e"),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "timeout": _Wrapper("-s -k --signal --kill-after", operands=1),
    "gtimeout": _Wrapper("-s -k --signal --kill-after", operands=1),
    "time": _Wrapper("-f -o --format --output"),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n"),
    "stdbuf": _Wrapper("-i -o -e"),
    "command": _Wrapper(inert="-v -V"),
    "exec": _Wrapper("-a"),
    "xargs": _Wrapper("-I -n -P -L -d -a -E -s --max-args --max-procs --delimiter --arg-file"),
    "xvfb-run": _Wrapper("-s -n -f -e --server-args"),
    "wsl": _Wrapper("-d -u --distribution --user --cd", inert="-l --list --status --install --shutdown"),
    "pipx run": _Wrapper("--spec --python"),
    **dict.fromkeys(("nohup", "setsid", "builtin", "busybox", "call"), _Wrapper()),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "rye run", "bundle exec"), _Wrapper()),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV),
    **dict.fromkeys(("npx", "bunx", "pnpx", "bun x", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx"), _NPX),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _CONDA),
}
_FIRST_WORDS = {name.split()[0] for name in _WRAPPERS}
_ASSIGNMENT = late.pattern(r"[A-Za-z_]\w*=")
_PYTHON = late.pattern(r"(?:python|pypy)[\d.]*|py")
_SCRIPT = late.pattern(r"\.(?:py|sh|bash|zsh|js|mjs|cjs|ts|rb|pl|php|ps1|bat|cmd|r)$", re.IGNORECASE)


class _Interpreter(Struct, frozen=True):
    language: str
    inline: str
    """Options that are followed by code."""
    valued: str = ""
    inert: str = "--version --help"


_SHELL = _Interpreter("shell", "-c", "-o -O --rcfile", "-n --version --help")
_POWERSHELL = _Interpreter("powershell", "-c -command", "-executionpolicy -ep -workingdirectory -windowstyle")
_INTERPRETERS = {
    "python": _Interpreter("python", "-c", "-W -X", "--version -V --help -h"),
    **dict.fromkeys(("bash", "sh", "zsh", "dash", "ksh", "ash", "source", "."), _SHELL),
    **dict.fromkeys(("pwsh", "powershell"), _POWERSHELL),
    "cmd": _Interpreter("cmd", "/c /k //c"),
    "node": _Interpreter("javascript", "-e --eval -p --print", "-r --require --import", "--version -v --check -c"),
    **dict.fromkeys(("bun", "deno", "tsx", "ts-node"), _Interpreter("typescript", "-e --eval", "--cwd")),
    "ruby": _Interpreter("ruby", "-e", "-r -I"),
    "perl": _Interpreter("perl", "-e -E -pe -ne"),
    "php": _Interpreter("php", "-r"),
    "rscript": _Interpreter("r", "-e"),
}
SHELL_DIALECTS: dict[str, Dialect] = {"shell": "posix", "powershell": "powershell", "cmd": "cmd"}


class Invocation(Struct, frozen=True, kw_only=True):
    words: Words
    program: str
    wrappers: Words = ()
    environment: Words = ()
    script: str = ""
    language: str = ""
    """Set when the program is an interpreter that will run `code`, `script` or else its input."""
    code: str | None = None
    rest: Words = ()
    """The words after the code or script."""


def unwrap(words: Words) -> Invocation:
    start, module = 0, ""
    for _ in range(MAX_NESTING):
        program = program_name(words[start])
        if program in _FIRST_WORDS:
            after = _after_wrapper(words, start, program)
        elif _PYTHON.fullmatch(program):
            after = _after_options(words, start + 1, ("-W", "-X"), stop=("-m", "-c")) + 1
            after = after if after < len(words) and words[after - 1] == "-m" else start
            module = words[after] if after > start else module
        else:
            break
        if after == start:
            break
        start = after
    wrappers, words = words[:start], words[start:]
    program = program_name(words[0])
    interpreter = _INTERPRETERS.get("python" if _PYTHON.fullmatch(program) else program.lower())
    language, script, code, rest = _interpreted(words, interpreter) if interpreter else ("", "", None, words[1:])
    if not interpreter and (_SCRIPT.search(words[0]) or words[0].startswith(("./", ".\\"))):
        script = words[0]
    return Invocation(
        words=words,
        program=program,
        wrappers=wrappers,
        environment=tuple(filter(_ASSIGNMENT.match, wrappers)),
        script=script or (module.replace(".", "/") + ".py" if "." in module else module),
        language=language,
        code=code,
        rest=rest,
    )


def starts_unseen(call: Invocation) -> bool:
    """Whether the program is unknown, or hands a command to something that is not followed."""
    if call.program in ("docker", "podman", "kubectl"):
        return not {"exec", "run"}.isdisjoint(call.words[1:3])
    if call.program == "git":
        return any(word.startswith("alias.") for word in call.words[1:5])
    if call.program == "alias":
        return any("=" in word for word in call.words)
    unknown = call.program.startswith(("$", "`", "%")) and call.program != "%"
    return unknown or call.program.lower() in ("ssh", "su", "watch", "parallel", "flock", "start-process")


def started_by_find(words: Words) -> list[Words]:
    """The commands after each `-exec`."""
    commands: list[Words] = []
    start = 0
    for at, word in enumerate(words):
        if not start and word in ("-exec", "-execdir", "-ok", "-okdir"):
            start = at + 1
        elif start and word in (";", "+"):
            commands.append(words[start:at])
            start = 0
    return [command for command in commands if command]


def _after_wrapper(words: Words, start: int, program: str) -> int:
    """Where the wrapped command begins, or `start` when there is none."""
    for length in (1, 2, 3):
        if wrapper := _WRAPPERS.get(" ".join((program, *words[start + 1 : start + length]))):
            at = _after_options(words, start + length, wrapper.valued.split()) + wrapper.operands
            while at < len(words) and _ASSIGNMENT.match(words[at]):
                at += 1
            inert = {"--help", "--version", *wrapper.inert.split()}
            return at if at < len(words) and inert.isdisjoint(words[start:at]) else start
    return start


def _after_options(words: Words, at: int, valued: Collection[str], stop: Collection[str] = ()) -> int:
    while at < len(words) and words[at].startswith("-") and words[at] not in stop:
        at += 2 if words[at] in valued else 1
    return at


def _interpreted(words: Words, interpreter: _Interpreter) -> tuple[str, str, str | None, Words]:
    """The language, script, inline code and further arguments of an interpreter's command line."""
    language = interpreter.language
    windows = language in ("powershell", "cmd")
    at = 1
    while at < len(words):
        word = words[at].lower() if windows else words[at]
        cluster = language in ("shell", "python") and word[:1] == "-" and word[1:].isalpha()
        if word in interpreter.inert.split():
            return "", "", None, ()
        if word in interpreter.inline.split() or (cluster and "c" in word and len(word) < 6):
            if windows and len(words) > at + 2:
                return language, "", " ".join(f'"{w}"' if " " in w else w for w in words[at + 1 :]), ()
            return language, "", "".join(words[at + 1 : at + 2]), words[at + 2 :]
        if word in ("-", "-s", "/dev/stdin"):
            break
        if word in interpreter.valued.split() or (cluster and language == "shell" and word.endswith("o")):
            at += 1
        elif word[:1] != ("/" if language == "cmd" else "-") and not (language == "typescript" and word == "run"):
            if language == "typescript" and not _SCRIPT.search(word):  # `bun test`, `deno fmt`
                return "", "", None, ()
            return language, words[at], None, words[at + 1 :]
        at += 1
    return language, "", None, words[at + 1 :]

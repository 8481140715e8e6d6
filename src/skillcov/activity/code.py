"""Code that the agent wrote: its language, and the facts that checks look at."""

import re
from functools import lru_cache

from skillcov import late
from skillcov.activity.paths import base_name
from skillcov.activity.python_facts import python_facts
from skillcov.activity.syntax import MAX_SOURCE
from skillcov.model.activity import Code, CodeFacts

_EXTENSIONS = {
    "python": "py pyi", "shell": "sh bash zsh", "powershell": "ps1 psm1", "cmd": "bat cmd", "go": "go", "rust": "rs",
    "javascript": "js mjs cjs jsx", "typescript": "ts mts cts tsx", "java": "java", "kotlin": "kt kts", "c": "c h",
    "cpp": "cc cpp cxx hpp", "csharp": "cs", "swift": "swift", "scala": "scala", "dart": "dart", "ruby": "rb",
    "perl": "pl pm", "php": "php", "r": "r", "julia": "jl", "lua": "lua", "sql": "sql", "html": "html htm vue svelte",
    "css": "css scss", "terraform": "tf", "elixir": "ex exs",
}  # fmt: skip
_LANGUAGES = {extension: language for language, listed in _EXTENSIONS.items() for extension in listed.split()}
_SHEBANG = late.pattern(r"#![^\n]{0,80}?\b(?:(?P<python>python)|(?P<shell>(?:ba|z|da)?sh\b)|(?P<javascript>node))")

_STRINGS = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_BLOCK = r"/\*.*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#[^\n]*"
_COMMENTS = {
    **dict.fromkeys(("python", "shell", "ruby", "perl", "r", "julia", "elixir"), _HASH),
    **dict.fromkeys(("php", "terraform"), rf"{_HASH}|//[^\n]*|{_BLOCK}"),
    "powershell": rf"<#.*?(?:#>|\Z)|{_HASH}",
    "cmd": r"(?<![^\n])(?:(?i:rem)\b|::)[^\n]*",
    "sql": rf"--[^\n]*|{_BLOCK}",
    "lua": r"--\[\[.*?(?:\]\]|\Z)|--[^\n]*",
    "html": r"<!--.*?(?:-->|\Z)",
    "css": _BLOCK,
}


def language_of(path: str, text: str) -> str:
    """Empty for a file that is not code."""
    _, dot, extension = base_name(path).rpartition(".")
    if dot and extension.lower() in _LANGUAGES:
        return _LANGUAGES[extension.lower()]
    shebang = _SHEBANG.match(text)
    return shebang.lastgroup or "" if shebang else ""


def calls_in(code: Code) -> CodeFacts:
    return facts_of(code.language, code.text)


@lru_cache(maxsize=128)
def facts_of(language: str, text: str) -> CodeFacts:
    if language == "python" and len(text) <= MAX_SOURCE:
        return python_facts(text)
    comments = _COMMENTS.get(language, rf"//[^\n]*|{_BLOCK}")
    strings = _STRINGS + r"|`[^`]*+`?" * (language in ("go", "javascript", "typescript"))
    pattern = re.compile(f"({comments})" if language == "html" else f"({comments})|{strings}", re.DOTALL)
    return CodeFacts(text=pattern.sub(lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text))

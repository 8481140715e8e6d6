"""One self-contained page. Its data is JSON, which the page's script only ever shows as text."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from skillcov.analysis import Analysis
from skillcov.masking import printable
from skillcov.reports.html.data import page_data

_STYLES = ("base.css", "views.css")
_SCRIPTS = (
    *("data.js", "elements.js", "charts.js"),
    *("overview.js", "repeats.js", "skills.js", "runs.js", "matrix.js", "tables.js", "search.js"),
    "navigation.js",
)


def render(analysis: Analysis) -> str:
    style, script = (_read(*names) for names in (_STYLES, _SCRIPTS))
    index, details = page_data(analysis)
    blocks = [_block("index", index), *(_block(f"details-{n}", chunk) for n, chunk in enumerate(details))]
    return Template(_read("page.html")).substitute(
        style=style, style_hash=_hash(style), script=script, script_hash=_hash(script), data="\n".join(blocks)
    )


def _read(*names: str) -> str:
    return "\n".join(files(__name__).joinpath(name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _block(name: str, data: object) -> str:
    text = printable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    escaped = text.replace("<", "\\u003c")  # with no `<`, nothing can end the element
    return f'<script type="application/json" id="{name}">{escaped}</script>'

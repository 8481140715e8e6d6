"""The code blocks of the docs, so that tests can run them."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert found, f"{page} has no {language} block"
    return found

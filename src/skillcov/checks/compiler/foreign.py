"""The barest commands and bans of Chinese, Japanese and Korean. Any further word may be a condition."""

import re

from skillcov import late

_QUOTED = r"(?:follow the rule|avoid): "
_CJK = late.pattern(r"[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")
_SPAN = r" ?(`[^`]+`) ?"
_WORDINGS = (
    (rf"(?:禁止|严禁|不要|不得|切勿)(?:使用|运行|执行)?{_SPAN}", "never use"),
    (
        rf"{_SPAN}[をは]?(?:絶対に)?(?:(?:使用|実行)(?:しないでください|しないこと|しない|禁止)|使わない(?:でください|こと)?)",
        "never use",
    ),
    (rf"{_SPAN}[을를은는]? ?(?:절대 )?(?:사용|실행)(?:하지 (?:마세요|마십시오|않는다)| 금지)", "never use"),
    (rf"(?:必须|务必|请)?(?:运行|执行){_SPAN}", "run"),
    (rf"(?:必ず)?{_SPAN}を(?:必ず)?実行(?:してください|すること|する)", "run"),
    (rf"(?:반드시 )?{_SPAN}[을를]? ?(?:반드시 )?실행(?:하세요|하십시오|한다)", "run"),
)


def in_english(shall: str) -> str:
    """Empty for a sentence in those languages that says more than we can read."""
    if shall.isascii() or not _CJK.search(re.sub(r"`[^`]*`|\"[^\"]*\"", "", shall)):
        return shall
    sentence = re.sub(f"^{_QUOTED}", "", shall).rstrip("。.!！ ")
    for worded, english in _WORDINGS:
        if found := re.fullmatch(worded, sentence):
            return f"{'never use' if shall.startswith('avoid') else english} {found[1]}"
    return ""

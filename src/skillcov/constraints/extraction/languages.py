"""What can be told about text that is not English: its words of obligation and prohibition."""

from skillcov import late
from skillcov.constraints.extraction.lexicon import words
from skillcov.constraints.extraction.sentences import CODE

_OTHER_SCRIPT = late.pattern("[\u0400-\u06ff\u0900-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_OTHER_LATIN = words("""
    el la los las de del que y en un una para por con es le les des du et une pour dans est avec der die das und ist
    mit für nicht ein eine zu den il di che per non não uma com os em het een van niet và của không yang dan untuk bir
    ve için się nie
""")
_ENGLISH = words("the and of to is for with this that you when use are if not it be or")

_FORBIDS = late.pattern(
    r"不要|不得|不可以|不能|不应|不應|不准|禁止|严禁|嚴禁|切勿|请勿|請勿|避免|绝不|絕不"
    r"|ないで|てはいけ|てはなら|ないこと|避け|べきでは|しない[。]?$"
    r"|마세요|마십시오|마라|말 것|말아야|금지|안 됩니다|안 된다|않는다|피하"
    r"|(?i:^(?:no|não|non|ne|не|nie|niet)\b|\b(?:nunca|jamás|jamais|niemals|mai|nooit|никогда|нельзя|запрещ\w+"
    r"|evit[ae]r?|évite[rz]?|vermeiden?|prohibido|proibido|interdit|verboten|vietato)\b)"
)
_OBLIGES = late.pattern(
    r"必须|必須|务必|務必|应该|應該|应当|需要|确保|確保|始终|总是|一定要|请|請|^(?:先|使用|运行|執行|执行|检查|将|把)"
    r"|ください|下さい|必ず|こと[。]?$|必要があ|べき|なければ|ましょう"
    r"|세요|십시오|반드시|해야|어야|항상|[할을] 것"
    r"|(?i:\b(?:siempre|debes?|deben|asegúrate|sempre|deve[mr]?|devi|toujours|doit|doivent|devez|il faut|immer|stets"
    r"|muss"
    r"|musst|müssen|soll\w*|altijd|moet|всегда|долж\w+|обязательно|необходимо|нужно|следует|\w{3,}(?:ите|йте)"
    r"|usa|utiliza|ejecuta|utilize|utilisez|exécutez|verwende|nutze)\b)"
)
_BARE_VERBS = words("先 使用 运行 執行 执行 检查 将 把 こと こと。")
FORBIDDEN = late.pattern(
    r"^(?:禁止|严禁|嚴禁|不要做|不应做)(?:事项|事項|行为|行為|操作|项|的事|的事情)?$|^(?:やって|して)は(?:いけ|なら)ないこと$"
    r"|^避けるべきこと$|^(?:反模式|アンチパターン|안티\s?패턴)$|^금지\s?(?:사항|행위)?$|^하지 말아야 할 (?:것|일)$"
    r"|(?i:^(?:prohibido|proibido|interdit|verboten|vietato|запрещено|à éviter|evitar)$)"
)
"""A heading over things not to do."""
BACKGROUND = late.pattern(
    r"概述|概要|简介|簡介|介绍|背景|参考|參考|目录|目次|特性|功能特|何时使用|适用场景|触发|はじめに|개요|소개|참고|배경"
    r"|(?i:\b(?:introducci[oó]n|introdução|resumen|referencias|referências|références|aperçu|überblick|übersicht"
    r"|einführung|обзор|введение|ссылки)\b)"
)


def is_foreign(text: str) -> bool:
    prose = CODE.sub("", text)
    if not prose.isascii() and len(_OTHER_SCRIPT.findall(prose)) * 8 > len(prose):
        return True
    tokens = prose.lower().split()
    return sum(token in _OTHER_LATIN for token in tokens) > sum(token in _ENGLISH for token in tokens) + 1


def is_foreign_sentence(text: str, file_is_foreign: bool) -> bool:
    """A short sentence says little about its language, so the file's counts until the sentence shows otherwise."""
    if text.isascii() and not file_is_foreign:
        return False
    prose = CODE.sub("", text)
    if not file_is_foreign:
        return len(_OTHER_SCRIPT.findall(prose)) * 4 > len(prose)
    tokens = set(prose.lower().split())
    return not (prose.isascii() and tokens & (_ENGLISH - {"use"}) and not tokens & _OTHER_LATIN)


def forbids(text: str) -> bool:
    return bool(_FORBIDS.search(CODE.sub("", text)))


def obliges(text: str) -> bool:
    """In so many words. A bare verb may just as well name a mistake."""
    return any(word[0] not in _BARE_VERBS for word in _OBLIGES.finditer(CODE.sub("", text)))


def binds(text: str) -> bool:
    return forbids(text) or bool(_OBLIGES.search(CODE.sub("", text)))

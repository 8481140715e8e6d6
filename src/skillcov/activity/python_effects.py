"""The files that Python code plainly opens, and the commands that it plainly starts."""

from skillcov import late
from skillcov.activity.code import facts_of
from skillcov.activity.ledger import Ledger, Moment
from skillcov.activity.paths import is_file
from skillcov.model.activity import Call

_STARTERS = {"os.system", "os.popen"} | {
    f"subprocess.{name}" for name in ("run", "call", "check_call", "check_output", "Popen", "getoutput")
}
_OPENERS = {"open", "io.open", "codecs.open", "gzip.open", "zipfile.ZipFile"}
_READERS = late.pattern(r"read_\w+|load_workbook|loadtxt|genfromtxt|imread|load|open")
_WRITERS = late.pattern(r"to_(?:csv|excel|json|parquet|pickle|file|html)|save|savefig|savetxt|imwrite|ExcelWriter")
_WORTH_PARSING = late.pattern(
    r"open\(|subprocess|system\(|\.read_|\.write_|\.to_|\.save|load_workbook|load\(|txt\(|\.im[rw]|ExcelWriter|ZipFile"
    r"|remove\(|unlink\("
)
_LIST_ITEM = late.pattern(r"""\s*+(?:"([^"]*+)"|'([^']*+)'|([^,]++))\s*+,?""")


def follow_python(text: str, ledger: Ledger, moment: Moment) -> list[str | tuple[str, ...]]:
    """Record the file uses. Return the commands started, as command lines or as words."""
    started: list[str | tuple[str, ...]] = []
    for call in facts_of("python", text).calls if _WORTH_PARSING.search(text) else ():
        if call.name not in _STARTERS:
            _use_file(call, ledger, moment)
        elif command := _command(call):
            started.append(command)
        else:
            ledger.doubt()
    return started


def _command(call: Call) -> str | tuple[str, ...] | None:
    if not call.arguments:
        return None
    first = call.arguments[0]
    if first.value is not None or not first.text.startswith(("[", "(")):
        return first.value
    items = _LIST_ITEM.findall(first.text[1:-1].rstrip())
    return tuple(
        "python" if other == "sys.executable" else a + b + (other and f"${{{other}}}") for a, b, other in items
    )


def _use_file(call: Call, ledger: Ledger, moment: Moment) -> None:
    method = call.name.rpartition(".")[2]
    values = [argument.value for argument in call.arguments if not argument.keyword]
    named = {argument.keyword: argument.value for argument in call.arguments}
    if call.subject and method in ("open", "read_text", "read_bytes", "write_text", "write_bytes", "unlink"):
        values.insert(0, call.subject)
    elif method in ("read_text", "read_bytes", "write_text", "write_bytes"):
        return
    path = values[0] if values else named.get("file") or named.get("path") or named.get("filename")
    opens = call.name in _OPENERS or (method == "open" and bool(call.subject))
    if not path or not is_file(path) or not (opens or call.subject or ("\n" not in path and set(path) & set("./\\"))):
        return
    mode = (values[1] if len(values) > 1 else named.get("mode", "r")) if opens else ""
    if mode is None:
        return
    if method in ("write_text", "write_bytes"):
        ledger.write(path, values[1] if len(values) > 1 else None, moment)
    elif "a" in mode or (named.get("mode") == "a"):
        ledger.append(path, None, moment)
    elif set(mode) & set("wx+") or _WRITERS.fullmatch(method):
        ledger.write(path, None, moment)
    elif method == "unlink" or call.name == "os.remove":
        ledger.delete(path, moment)
    elif opens or (_READERS.fullmatch(method) and "://" not in path):
        ledger.read(path, moment)

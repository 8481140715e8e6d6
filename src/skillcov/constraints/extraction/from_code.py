"""Constraints from code blocks."""

import re

from skillcov import late
from skillcov.constraints.extraction.context import Context
from skillcov.constraints.extraction.drafts import Draft, Example, Passage
from skillcov.constraints.extraction.examples import (
    Chunk,
    Sort,
    backticked,
    chunks,
    gist,
    is_sample,
    mark_of,
    remark_of,
    sort_of,
    stems,
)
from skillcov.constraints.extraction.from_prose import instructions
from skillcov.constraints.extraction.grammar import as_activity, as_condition, directives, split_label
from skillcov.constraints.extraction.outline import Block, passage
from skillcov.constraints.extraction.sentences import lowered, plain

_FORM = late.pattern(r"(?i)\b(?:format|template|structure|schema|layout|shape|form|syntax|output|skeleton)s?\b")
_ILLUSTRATION = late.pattern(r"(?i)(?:for )?(?:example|instance)\b|e\.g\.")
_SAMPLE_REQUEST = late.pattern(r"[A-Z][a-z]+(?: [^\s<>{}=:|]+){4,}")
_SETS_THE_SCENE = late.pattern(r"(?i)(?:example|sample|usage|test|dummy|fake|your|output|result|returns?)\b")


class CodeReader:
    """Reads a file's examples in order, and remembers what they have shown."""

    def __init__(self, lines: list[str], *, background: bool) -> None:
        self._lines = lines
        self._background = background
        self._shown: dict[str, Draft] = {}
        self._defined: dict[str, Draft] = {}

    def drafts(self, block: Block, context: Context, lead: str, owner: Draft | None) -> list[Draft]:
        """`owner` is the instruction that `lead`, the sentence before the block, gave."""
        sort = sort_of(block, lead)
        whole = passage(self._lines, block.first, block.last)
        if sort == "output" or not block.text.strip():
            return []
        # A whole sentence that starts "Never ..." is as often followed by the right way.
        mark = mark_of(lead) if lead.count(" ") < 4 or lead.rstrip("*_").endswith(":") else ""
        if not mark and context.role == "forbidden":
            mark = "bad"
        if sort in ("data", "text"):
            return (
                []
                if mark == "bad"
                else self._steps(block, sort, context) or self._form(block, whole, context, lead, owner)
            )
        if sort == "formula" and _ILLUSTRATION.match(lead):
            return []
        found: list[Draft] = []
        parts = [
            part for part in chunks(block, sort, self._lines) if sort == "shell" or not all(map(is_sample, part.code))
        ]
        if owner and parts and owner.negative == ((parts[0].mark or mark) == "bad"):
            main = max(parts, key=lambda part: (len(stems(part.comment) & stems(owner.shall)), bool(part.calls)))
            if "`" not in owner.shall or sort == "shell":
                owner.shall = _with_code(owner.shall, gist(main, sort), sort)
            owner.passages.append(whole if len(parts) == 1 else main.passage)
            owner.code = True
            self._shown |= dict.fromkeys(main.calls - self._shown.keys(), owner)
            parts.remove(main)
        for part in parts:
            example = _example(part, lead, marked=bool(part.mark or mark))
            if (part.mark or mark) == "bad":
                found.append(_wrong_way(part, sort, context, example))
            elif not example.marked and (whole_of := self._whole_of(part, sort, found[-1] if found else owner)):
                whole_of.passages.append(part.passage)
            elif self._is_new(part, sort, context, first=not found and not owner, marked=bool(part.mark or mark)):
                found.append(self._right_way(part, sort, context))
                found[-1].example = example
                self._defined[part.defines] = found[-1]
                self._shown |= dict.fromkeys(part.calls - self._shown.keys(), found[-1])
            elif earlier := self._earlier(part):
                earlier.passages.append(part.passage)
        if len(found) == len(parts) == 1 and not owner:
            found[0].passages[0] = whole
        return found

    def _whole_of(self, part: Chunk, sort: Sort, previous: Draft | None) -> Draft | None:
        """The example that `part` is a mere detail of: it calls the example's function, or is a step inside it."""
        if sort != "program":
            return None
        called = sorted(name for name in part.calls if not name.endswith("="))
        if called and not part.defines and all(name in self._defined for name in called):
            return self._defined[called[0]]
        stressed = re.search(r"(?i)\b(?:must|never|always|important|critical|note|only|don't|not)\b", part.comment)
        whole = previous and "the logic of the example" in previous.shall
        return previous if whole and part.inner and not stressed else None

    def _is_new(self, part: Chunk, sort: Sort, context: Context, *, first: bool, marked: bool) -> bool:
        if marked:
            return True
        if self._background and sort != "shell":  # a reference file's examples are there to be looked up
            return False
        if context.illustrates and sort == "program" and not directives(plain(part.comment)):
            return False
        if _SETS_THE_SCENE.match(part.comment) and not first:
            return False
        unseen = part.calls - self._shown.keys()
        if context.role == "example":
            return bool(unseen) and (first or bool(part.comment))
        if sort == "shell" and part.comment and not self._earlier(part):  # known parts, put together anew
            return True
        # A formula or a test with a comment on it shows something new without a new call.
        computes = any(re.search(r" (?:[-+*/@]|[<>=!]=|[<>]) ", line) for line in part.code)
        explained = (
            bool(part.comment) and not self._earlier(part) and (computes or bool(directives(plain(part.comment))))
        )
        return bool(unseen) or first or explained

    def _earlier(self, part: Chunk) -> Draft | None:
        """The one constraint that already shows all of this."""
        owners = {id(self._shown.get(name)): self._shown.get(name) for name in part.calls}
        return next(iter(owners.values())) if len(owners) == 1 else None

    def _right_way(self, part: Chunk, sort: Sort, context: Context) -> Draft:
        comment = plain(part.comment)
        said = directives(split_label(comment)[1]) or directives(comment)
        said = [directive for directive in said if " " in directive.shall]
        code = gist(part, sort)
        when, shall = as_condition(comment)[0] or context.when, f"{_verb(sort, code)} {code}"
        if said and sort == "shell" and not said[0].negative and not said[0].shall.startswith(("use ", "run ")):
            when = said[0].when or as_activity(said[0].shall)
        elif said and not said[0].negative:
            when, shall = said[0].when or context.when, _with_code(said[0].shall, code, sort)
        elif comment and when == context.when and not part.mark and len(comment) < 80:
            if sort == "shell":
                when = f'the task is "{comment.rstrip(".:")}"'
            else:
                shall += f" ({comment.rstrip('.:')})"
        return Draft(shall=shall, when=when, passages=[part.passage], step=context.step, code=True, calls=part.calls)

    def _steps(self, block: Block, sort: Sort, context: Context) -> list[Draft]:
        """Some authors set a procedure in a plain block, for its layout."""
        if sort != "text" or context.role not in ("rules", "steps", "checklist"):
            return []
        filled = [
            (number, line.strip())
            for number, line in enumerate(block.text.split("\n"), block.first + 1)
            if line.strip()
        ]
        said = [instructions(Passage(number, number, line), context, foreign=False) for number, line in filled]
        if sum(map(bool, said)) < max(2, len(said) / 2):
            return []
        return [draft for drafts in said for draft in drafts]

    def _form(self, block: Block, whole: Passage, context: Context, lead: str, owner: Draft | None) -> list[Draft]:
        keys = list(dict.fromkeys(re.findall(r"^ {0,4}\"?([A-Za-z_]\w*)\"?:", block.text, re.MULTILINE)))
        filled = [line.strip() for line in block.text.split("\n") if line.strip()]
        keyed = keys and block.language not in ("", "text", "markdown", "md")
        shown = f"with {', '.join(map(backticked, keys[:12]))}" if keyed else f"that starts {backticked(filled[0])}"
        if not keyed and len(headings := [line for line in filled if re.match(r"#{1,4} ", line)]) > 1:
            shown = f"with the headings {', '.join(map(backticked, headings[:12]))}"
        shown = backticked(filled[0]) if len(filled) == 1 else shown
        if owner:
            owner.passages.append(whole)
            owner.shall += f": {shown}" if len(filled) == 1 else f", in the form {shown}"
            return []
        if self._background or context.role in ("background", "example") or _ILLUSTRATION.match(lead):
            return []
        if _SAMPLE_REQUEST.fullmatch(block.text.strip()) and not _FORM.search(lead):
            return []
        if not _FORM.search(f"{context.title} {lead}") and not (context.topic and (keyed or len(filled) == 1)):
            return []
        return [Draft(shall=f"follow the format {shown}", when=context.when, passages=[whole], code=True)]


def _example(part: Chunk, lead: str, *, marked: bool) -> Example:
    remark = remark_of(part.comment) or remark_of(lead) or ""
    return Example(part.code, part.calls, remark, marked)


def _wrong_way(part: Chunk, sort: Sort, context: Context, example: Example) -> Draft:
    code = gist(part, sort)
    shall = f"not {_verb(sort, code)} {code}" + (f" ({lowered(example.remark)})" if example.remark else "")
    return Draft(shall=shall, when=context.when, passages=[part.passage], negative=True, code=True, example=example)


def _verb(sort: Sort, code: str) -> str:
    return "run" if sort == "shell" and not re.fullmatch(r"`[A-Z_]+(?:=\S*)?`", code) else "use"


def _with_code(shall: str, code: str, sort: Sort) -> str:
    if code in shall:
        return shall
    if named := re.match(
        r"(?:run|execute)(?: (?:the following|this|these)(?: commands?)?(?= and | to )|(?= on \w+$))", shall
    ):
        return f"run {code}{shall[named.end() :]}"
    pointer = r"(?: (?:the following|this|these)(?: \w+){0,2}| as follows| like (?:this|so)| below)$"
    bare = re.sub(r"\bdo$", "use", re.sub(pointer, "", shall))
    if re.search(r"(?:^|\b(?:and|then) )(?:run|use|execute|call|try)$|\b(?:with|using|via|by running)$", bare):
        return f"{bare} {code}"
    if sort == "shell" and not bare.startswith(("run ", "use ", "not ", "never ", "avoid ", "follow the rule")):
        return f"{bare} by running {code}"
    return f"{bare}, as in {code}" if code.startswith("`") else f"{bare}, following {code}"

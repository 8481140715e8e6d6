"""The running record of one trace's activity, and of what its files are known to hold."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from skillcov.activity.code import language_of
from skillcov.activity.paths import resolve
from skillcov.activity.streams import WHOLE, Excerpt, Stream, Window
from skillcov.model.activity import Activity, Code, Command, FileUse, Success

Mode = Literal["read", "write", "append", "edit", "delete"]
_MAX_CONTENT = 2**20
_MAX_DERIVED = 2**26
"""Characters of content worked out in one trace. Each edit keeps a copy of its whole file."""


class Moment(Struct, frozen=True, gc=False):
    """The circumstances of one action."""

    cwd: str
    success: Success
    certain: bool


class Ledger:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.files: list[FileUse] = []
        self.code: list[Code] = []
        self.opaque: set[int] = set()
        self.contents: dict[str, str] = {}
        self.authored: set[str] = set()
        """Files that hold text of the agent's."""
        self.origins: dict[str, str] = {}
        """For each unchanged copy, the file that it was made from."""
        self._room = _MAX_DERIVED
        self.event = 0
        self.position = 0

    def activity(self) -> Activity:
        return Activity(
            commands=tuple(self.commands),
            files=tuple(self.files),
            code=tuple(self.code),
            opaque=tuple(sorted(self.opaque)),
        )

    def doubt(self) -> None:
        """This event may have run commands that are not listed."""
        self.opaque.add(self.event)

    def content(self, path: str, moment: Moment) -> str | None:
        return self.contents.get(resolve(path, moment.cwd))

    def read(self, path: str, moment: Moment, window: Window = WHOLE, exact: bool = True) -> Excerpt:
        self._use(path, "read", moment, window=window)
        path = self.files[-1].path
        return Excerpt(path, *window, len(self.files) - 1, exact, self.origins.get(path, ""))

    def show(self, stream: Stream) -> None:
        """Note the lines that reached the agent."""
        for piece in stream:
            if isinstance(piece, Excerpt):
                use = self.files[piece.use]
                shown = replace(use, first_line=piece.first_line, line_count=piece.line_count, shown=True)
                if use.shown:
                    self.files.append(shown)
                else:
                    self.files[piece.use] = shown

    def write(self, path: str, text: str | None, moment: Moment) -> None:
        self.change(path, "write", text, text, moment)

    def append(self, path: str, text: str | None, moment: Moment) -> None:
        before = self.content(path, moment)
        self.change(path, "append", text, None if before is None or text is None else before + text, moment)

    def delete(self, path: str, moment: Moment) -> None:
        self.change(path, "delete", None, None, moment)

    def copy(self, source: str, target: str, moment: Moment) -> None:
        self.change(target, "write", None, self.content(source, moment), moment)
        self.copied(resolve(source, moment.cwd), target, moment)

    def copied(self, source: str, target: str, moment: Moment) -> None:
        if moment.success != "failed":
            self.origins[resolve(target, moment.cwd)] = self.origins.get(source, source)

    def change(self, path: str, mode: Mode, text: str | None, content: str | None, moment: Moment) -> None:
        failed = moment.success == "failed"
        if content and content is not text:
            self._room -= len(content)
            content = content if self._room > 0 else None
        path = self._use(path, mode, moment, text, None if failed else content)
        if failed:
            return
        self.origins.pop(path, None)
        if text is not None:
            self.authored.add(path)
        contested = not moment.certain and self.contents.get(path, content) != content
        if content is None or contested or len(content) > _MAX_CONTENT:
            self.contents.pop(path, None)
        else:
            self.contents[path] = content
        if text and (language := language_of(path, content or text)):
            self.wrote_code(language, text, path)

    def wrote_code(self, language: str, text: str, path: str = "") -> None:
        self.code.append(Code(event=self.event, position=self.position, language=language, text=text, path=path))

    def _use(
        self,
        path: str,
        mode: Mode,
        moment: Moment,
        text: str | None = None,
        content: str | None = None,
        window: Window = WHOLE,
    ) -> str:
        use = FileUse(
            event=self.event,
            position=self.position,
            path=resolve(path, moment.cwd),
            mode=mode,
            text=text,
            content=content,
            first_line=window[0],
            line_count=window[1],
            success=moment.success,
            certain=moment.certain,
        )
        self.files.append(use)
        return use.path

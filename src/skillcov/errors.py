"""The one error that users see."""


class UsageError(Exception):
    """Input that cannot be used. The command prints it and exits with status 2."""

    def __init__(self, message: str, *, file: object = "", line: int = 0, remedy: str = "") -> None:
        place = f"{file}:{line}: " if file and line else f"{file}: " if file else ""
        super().__init__(f"{place}{message.rstrip('.')}. {remedy}".rstrip())

    def __reduce__(self) -> tuple[type["UsageError"], tuple[str]]:
        # Worker processes send errors back, and the default would drop the keyword arguments' effect.
        return UsageError, (str(self),)

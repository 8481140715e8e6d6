"""Words of a condition that a run could not avoid if the condition arose."""

from skillcov.checks.compiler.statement import Statement


def telling_words(statement: Statement) -> tuple[str, ...]:
    return ()

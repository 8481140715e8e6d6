from skillcov.checks.compiler.plans import Condition, Demand
from skillcov.checks.compiler.statement import Statement


def commit_demand(statement: Statement, condition: Condition) -> Demand | None:
    return None

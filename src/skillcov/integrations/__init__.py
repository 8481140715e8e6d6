"""skillcov inside other tools."""

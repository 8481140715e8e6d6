"""The skill with which an agent can use skillcov. `python -m skillcov.skill DIR` installs it."""

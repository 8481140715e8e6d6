"""Finding and reading skills. Importing this package loads no YAML or Markdown library."""

from skillcov.skills.discovery import find_skills, project_skills, skill_files
from skillcov.skills.names import by_any_name, plain_name
from skillcov.skills.reading import read_skill, skill_from_body

__all__ = ["by_any_name", "find_skills", "plain_name", "project_skills", "read_skill", "skill_files", "skill_from_body"]

"""A skill's constraints: read from its reviewed file, or extracted from its Markdown."""

from skillcov.constraints.editing import ReviewedFile
from skillcov.constraints.reviewed import constraints_for, reviewed_path

__all__ = ["ReviewedFile", "constraints_for", "reviewed_path"]

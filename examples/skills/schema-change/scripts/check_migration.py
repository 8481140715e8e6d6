"""Fail if a migration cannot be undone."""

import sys
from pathlib import Path

one_way = [path for path in Path("migrations/versions").glob("*.py") if "def downgrade" not in path.read_text()]
sys.exit(f"no downgrade in {one_way[0]}" if one_way else 0)

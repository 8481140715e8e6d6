"""Times as traces write them."""

from datetime import UTC, datetime


def iso(count: object, per_second: int = 1) -> str:
    """A time since 1970 in ISO 8601. Empty if it is none."""
    if not count or not isinstance(count, int | float):
        return ""
    try:
        return datetime.fromtimestamp(count / per_second, UTC).isoformat(timespec="milliseconds")
    except (OverflowError, ValueError, OSError):
        return ""


def nanoseconds(value: object) -> int:
    """Since 1970, from that number, its digits or ISO 8601. Zero if it is none of these."""
    try:
        if isinstance(value, str) and not value.isdecimal():
            time = datetime.fromisoformat(value)
            return round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1e6) * 1000
        return int(value) if isinstance(value, str | int | float) else 0
    except (OverflowError, ValueError):
        return 0

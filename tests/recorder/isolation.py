"""Keeps an agent away from the user's settings, keys and network."""

import os
import shutil
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent

_QUIET = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "GEMINI_TELEMETRY_ENABLED": "false",
    "LANGSMITH_TRACING": "false",
    "NO_GCE_CHECK": "true",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
}


def clean_environment(root: Path, model_url: str | None = None) -> dict[str, str]:
    """A whole environment that inherits nothing, with a new HOME and temporary folder made under `root`."""
    home, temporary = root / "home", root / "temp"
    for folder in home, temporary:
        folder.mkdir(parents=True, exist_ok=True)
    node = shutil.which("node")
    folders = ["/usr/bin", "/bin", "/usr/sbin", "/sbin", *([str(Path(node).parent)] if node else [])]
    environment = _QUIET | {
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "PATH": os.pathsep.join(dict.fromkeys(folders)),
        "PYTHONPATH": str(TESTS),
        "PYTHONWARNINGS": "ignore",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "USER": "dev",
        "ANTHROPIC_API_KEY": "dummy",
        "GEMINI_API_KEY": "dummy",
        "OPENAI_API_KEY": "dummy",
    }
    if model_url:
        environment |= {
            "ANTHROPIC_BASE_URL": model_url,
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "OPENAI_BASE_URL": f"{model_url}/v1",
        }
    return environment


def offline(command: Sequence[str | Path]) -> list[str]:
    """Wrap a command so that it sees only its own loopback. The command itself must start the scripted model."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", "--net", *as_root, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *map(str, command)]


def can_go_offline() -> bool:
    """Whether this machine lets us make a network namespace; tests skip where it does not."""
    if not shutil.which("unshare"):
        return False
    return subprocess.run(offline(["true"]), capture_output=True, check=False).returncode == 0


def require_offline() -> None:
    others = [name for _, name in socket.if_nameindex() if name != "lo"]
    if others:
        raise RuntimeError(f"Agents run with loopback only, but {', '.join(others)} is here too. Use offline().")

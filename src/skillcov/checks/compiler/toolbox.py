"""General knowledge of common programs, languages and agent tools. Nothing here is about any one skill."""

import re

from skillcov import late

_PROGRAMS = """
    git gh glab hg svn npm npx pnpm yarn bun bunx deno node pip pip3 pipx uv uvx poetry conda mamba python python3
    pytest tox nox ruff mypy pyright black isort flake8 pylint eslint prettier tsc jest vitest biome playwright go
    gofmt goimports golangci-lint cargo rustfmt mvn gradle java javac sbt dotnet make cmake gcc bundle gem rake
    rspec rubocop composer php docker podman kubectl helm terraform aws az gcloud curl wget ssh scp rsync jq yq rg
    grep sed awk cat ls find mkdir mv cp rm chmod tar zip unzip sudo apt apt-get brew ffmpeg ffprobe magick pandoc
    sqlite3 psql mysql bash sh pwsh shellcheck pre-commit just soffice libreoffice pdftotext pdftoppm qpdf tesseract
    iconv mktemp tmux
"""
PROGRAMS = frozenset(_PROGRAMS.split())
_EVERYDAY_PROGRAMS = """
    cd ls cat echo printf head tail wc sort grep sed awk find test export set source
"""
EVERYDAY_PROGRAMS = frozenset(_EVERYDAY_PROGRAMS.split())
"""Run for so many reasons that running one shows nothing."""

RIVAL_PROGRAMS = (
    ("uv add", "uv pip install", "uv sync", "pip install", "poetry add", "poetry install", "conda install"),
    ("uv venv", "venv", "virtualenv", "conda create"),
    ("npm install", "npm ci", "pnpm install", "pnpm add", "yarn install", "yarn add", "bun install", "bun add"),
    ("npm run", "pnpm run", "yarn run", "bun run"),
    ("npm test", "pnpm test", "yarn test", "bun test"),
    ("pytest", "unittest"),
    ("ruff check", "flake8", "pylint"),
    ("ruff format", "black", "yapf"),
    ("docker build", "podman build"),
    ("git switch -c", "git checkout -b"),
)
RIVAL_CALLS = (
    ("nlargest", "nsmallest", "idxmax", "idxmin"),
    ("safe_load", "unsafe_load", "full_load"),
    ("Parallel", "Pool", "ProcessPoolExecutor", "ThreadPoolExecutor"),
    ("iterrows", "itertuples"),
)
"""Ways to do one job, so that using another shows that the job came up."""

AGENT_TOOLS = {
    "TodoWrite": ("TodoWrite", "TaskCreate", "update_plan", "write_todos"),
    "AskUserQuestion": ("AskUserQuestion", "request_user_input", "ask_user"),
    "WebFetch": ("WebFetch", "web_fetch"),
    "WebSearch": ("WebSearch", "web_search", "google_web_search"),
    "NotebookEdit": ("NotebookEdit",),
    "ExitPlanMode": ("ExitPlanMode",),
    "EnterPlanMode": ("EnterPlanMode",),
}

LANGUAGES = {
    "Python": "py", "Go": "go", "Golang": "go", "Rust": "rs", "Java": "java", "Kotlin": "kt", "Scala": "scala",
    "Swift": "swift", "Ruby": "rb", "PHP": "php", "C#": "cs", "C++": "cpp cc hpp h", "Dart": "dart", "Lua": "lua",
    "JavaScript": "js jsx mjs cjs ts tsx html", "TypeScript": "ts tsx", "PowerShell": "ps1 psm1 psd1", "SQL": "sql",
    "Bash": "sh bash", "Markdown": "md mdx", "HTML": "html htm", "CSS": "css scss", "Terraform": "tf",
    "Elixir": "ex exs",
}  # fmt: skip
_LANGUAGE = late.pattern(r"(?<![\w-])(" + "|".join(map(re.escape, LANGUAGES)) + r")(?![\w+#-]| (?:to|through|back)\b)")

_FILE_ENDINGS = """
    md mdx txt rst json jsonl yaml yml toml ini cfg conf csv tsv xml html css js mjs cjs ts tsx jsx py ipynb sh ps1
    go rs java scala kt rb php c h cpp cs sql lock log env pdf docx xlsx pptx png jpg svg mp3 mp4 wav nc parquet
    db zip tf mod
"""
FILE_ENDINGS = frozenset(_FILE_ENDINGS.split())
SCRIPT_ENDINGS = frozenset({"py", "sh", "js", "mjs", "cjs", "ts", "ps1", "rb"})


def languages_in(text: str) -> list[str]:
    return list(dict.fromkeys(_LANGUAGE.findall(text)))


def globs_for(language: str) -> list[str]:
    return [f"*.{ending}" for ending in LANGUAGES[language].split()]

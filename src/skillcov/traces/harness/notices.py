"""How the texts begin that a harness puts in the user's place."""

SUMMARIES = ("<state_snapshot>", "This session is being continued from a previous conversation")
LOCAL_OUTPUT = ("<local-command-std", "<bash-stdout>", "<bash-stderr>")
INTERRUPTIONS = ("[Request interrupted by user", "<turn_aborted>")
WITH_CATALOG = ("<system-reminder>", "# AGENTS.md", "<skills_instructions>", "<user_instructions>")
INJECTED = (
    *SUMMARIES,
    *LOCAL_OUTPUT,
    *INTERRUPTIONS,
    *("<system-reminder>", "<local-command-caveat>", "<task-notification>", "<bash-input>", "<ide_"),
    *("# AGENTS.md instructions", "<environment_context>", "<user_instructions>", "<skills_instructions>"),
    *("<subagent_notification>", "<user_shell_command>", "<session_context>", "<EXTRA_INFO>"),
)

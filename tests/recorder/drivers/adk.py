"""A Google ADK agent over Gemini generateContent."""

import asyncio
import sys
from pathlib import Path

from google.adk import Agent, Runner
from google.adk.environment import LocalEnvironment
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.skills import list_skills_in_dir, load_skill_from_dir
from google.adk.tools.environment import EnvironmentToolset
from google.adk.tools.skill_toolset import SkillToolset
from google.genai.types import Content, Part

from recorder.drivers.spans import collect_spans, write_spans
from recorder.scenarios import INSTRUCTIONS


async def main(output: Path, mode: str) -> None:
    exporter = collect_spans()
    skills = [load_skill_from_dir(Path("skills", name)) for name in list_skills_in_dir("skills")]
    tools = [SkillToolset(skills), EnvironmentToolset(environment=LocalEnvironment(working_dir=Path.cwd()))]
    agent = Agent(name="keeper", model="gemini-2.5-flash", instruction=INSTRUCTIONS, tools=tools)
    sessions = SqliteSessionService(str((Path.home() if mode else output) / "store.db"))
    session = await sessions.create_session(app_name="project", user_id="dev")
    message = Content(role="user", parts=[Part(text=sys.stdin.read())])
    async with Runner(agent=agent, app_name="project", session_service=sessions) as runner:
        async for _ in runner.run_async(user_id="dev", session_id=session.id, new_message=message):
            pass
        session = await sessions.get_session(app_name="project", user_id="dev", session_id=session.id)
    write_spans(exporter, output, mode)
    if not mode:
        # As `adk run --save_session` writes it.
        (output / "session.json").write_text(session.model_dump_json(indent=2, exclude_none=True, by_alias=True))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2]))

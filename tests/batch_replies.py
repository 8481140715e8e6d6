"""Scripted replies to a requests file. They test plumbing, never accuracy."""

import json


def exported(path):
    """Each request's id, instructions and question."""
    lines = map(json.loads, path.read_text("utf-8").split("\n")[:-1])
    return [(line["custom_id"], *(message["content"] for message in line["body"]["messages"])) for line in lines]


def reply_line(custom_id, content, ending="stop"):
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    body = {
        "model": "scripted",
        "choices": [{"message": message, "finish_reason": ending}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }
    return json.dumps({"custom_id": custom_id, "response": {"status_code": 200, "body": body}, "error": None}) + "\n"


def through_files(folder, job, script):
    """Run `job(requests=, replies=)` until `script(instructions, question)` has answered all that it asks.

    Returns the job's last result, and each request's instructions and question.
    """
    requests, replies = folder / "requests.jsonl", folder / "replies.jsonl"
    replies.write_text("")
    asked = {}
    while True:
        result = job(requests=str(requests), replies=str(replies))
        new = [request for request in exported(requests) if request[0] not in asked]
        if not new:
            return result, list(asked.values())
        with replies.open("a") as file:
            for custom_id, instructions, question in new:
                asked[custom_id] = instructions, question
                file.write(reply_line(custom_id, script(instructions, question)))

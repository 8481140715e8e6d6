"""The language in brief, for prompts."""

LANGUAGE = """\
A check is a JSON object. It is one of these, each with an optional "when": TEST, without which nothing is demanded:
  TEST                              must happen          {"run": "pytest", "ok": true}
  {"never": TEST}                   must not happen      {"never": "git push --force"}
  {"when": TEST, "first": TEST}     before each time     {"when": "git tag", "first": {"read": "NOTES.md"}}
  {"when": TEST, "then": TEST}      after each time      {"when": {"write": "*.go"}, "then": "gofmt"}
  {"rules": [{"if": TEST, "verdict": V, "reason": "what the agent did"}, ...]}
The first rule that holds gives V: followed, violated, not_triggered, no_evidence or unjudged.
If none holds the check abstains.

A TEST is a string (short for "run"), {"any": [TEST, ...]}, {"all": [TEST, ...]}, {"none": TEST},
or exactly one subject with filters.
Subjects take a string, or a list meaning any of them:
  run      one command, perhaps with further arguments; <x> and * stand for anything
  read, write   a path's end; * and <x> stand for anything
  call     in code that the agent wrote: "pandas.read_csv", "pandas.*", ".head", "open(encoding='utf-8')"
  use      a name or snippet in that code, outside comments and strings; "*" is any code
  imports  a module
  value    a literal in code, files or arguments; "#rrggbb" also matches its RGB triple
  text     the text that the agent wrote to these paths and left there
  message  "commit" or "pull-request"
  tool     a tool's name; "subagent" is any delegation
  reply    "final" or "any"
  request, output   a pattern in what the user asked, or in what a tool returned
  mention  starts of words in one line, anywhere but in a skill's text; under "none" it says that this never came up
  remark   starts of words in one sentence of the request or of the agent's messages and comments; it shows no action
Filters:
  in: paths, for call, use, imports and value
  part: line, code, comment or prose for text; subject, description, body or line (of the body) for message
  matching, lacking: an RE2 pattern; longer_than: characters; above, below: the number that `matching` captures
  ok: true, false or "maybe" (did not fail); at_least: a count; since: "load" (the default) or "start"
  after, before, not_after, not_before: TEST; anew: true looks back only to the previous occurrence
Absences are concluded only from a whole record; that needs no rule. Plans, claims and comments are never actions.
"""

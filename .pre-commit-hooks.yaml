- id: skillcov-constraints
  name: skillcov constraints are up to date
  description: Fails when a skill has changed and its constraints file has not.
  entry: skillcov extract --check --existing
  language: python
  files: (?i)(^|/)SKILL\.md$
- id: skillcov-lint
  name: skillcov lint
  description: Checks skills against the Agent Skills specification, and for dead references.
  entry: skillcov lint
  language: python
  files: (?i)(^|/)SKILL\.md$

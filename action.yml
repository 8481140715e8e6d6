name: skillcov
description: Check which agent skills recorded runs loaded, followed and covered.
branding:
  icon: check-square
  color: green

inputs:
  traces:
    description: Files or folders of traces, one on each line.
    required: true
  skills:
    description: Skill folders, one on each line. By default the project's.
    default: ""
  options:
    description: Further options of `skillcov check`, such as `--require pdf --min-coverage 60`. Quote as in a shell; nothing is expanded.
    default: ""
  extras:
    description: Extras to install, such as `judge`.
    default: ""
  reports:
    description: The folder for results.json, report.html, junit.xml, cobertura.xml, report.sarif and summary.md.
    default: skillcov-reports

outputs:
  status:
    description: The exit status. 0 holds, 1 fails, 2 wrong usage, 3 incomplete.
    value: ${{ steps.check.outputs.status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/skillcov"
        for bin in "$RUNNER_TEMP/skillcov/bin" "$RUNNER_TEMP/skillcov/Scripts"; do
          if [ -d "$bin" ]; then break; fi
        done
        "$bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
        echo "python=$bin/python" >> "$GITHUB_OUTPUT"
    - id: check
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        INPUT_TRACES: ${{ inputs.traces }}
        INPUT_SKILLS: ${{ inputs.skills }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_REPORTS: ${{ inputs.reports }}
      run: |
        "$PYTHON" -P -m skillcov.integrations.github_action

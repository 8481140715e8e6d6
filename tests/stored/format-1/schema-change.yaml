# Each entry reads: "When <when>, the agent shall <shall>." Edit freely: `skillcov extract` keeps what you change.
# Accept an entry with `reviewed: true`. Reject it with `dropped: <reason>`; a deleted one would come back.
format: 1
skill: "schema-change"
extracted_from: x875ac02520a7ac42
constraints:
  - id: create-migration-alembic-revision
    spans: [[8, 8]]
    kind: workflow
    shall: create the migration with `alembic revision --autogenerate`
    reviewed: true
    check:
      rules:
        - if:
            ok: maybe
            run: alembic revision --autogenerate
          verdict: followed
          reason: ran `alembic revision --autogenerate`
        - if:
            none:
              run: alembic revision
              since: start
          verdict: violated
          reason: never ran `alembic revision`
    quote: Create the migration with `alembic revision --autogenerate`.
    extracted: xf84296f6
  - id: run-scripts-check-migration-py
    spans: [[9, 9]]
    kind: workflow
    when: running `alembic upgrade`
    shall: run `scripts/check_migration.py` before running `alembic upgrade`
    check:
      rules:
        - if:
            none:
              run: alembic upgrade
              since: start
          verdict: not_triggered
          reason: never ran `alembic upgrade`
        - if:
            run: alembic upgrade
            not_after:
              run: check_migration.py
          verdict: violated
          reason: ran `alembic upgrade` with no `check_migration.py` before it
        - if:
            all:
              - run: alembic upgrade
                after:
                  run: scripts/check_migration.py
              - none:
                  run: alembic upgrade
                  not_after:
                    run: scripts/check_migration.py
                  anew: true
                  ok: maybe
              - run: alembic upgrade
          verdict: followed
          reason: ran `alembic upgrade`, each time after it ran `scripts/check_migration.py`
    quote: Run `scripts/check_migration.py` before running `alembic upgrade`.
    extracted: xfa323ad9
  - id: record-change-docs-schema-md
    spans: [[10, 10]]
    kind: workflow
    shall: record the change in `docs/schema.md`
    check:
      rules:
        - if:
            write: docs/schema.md
          verdict: followed
          reason: wrote `docs/schema.md`
        - if:
            none:
              write: schema.md
              since: start
          verdict: violated
          reason: never wrote `schema.md`
    quote: Record the change in `docs/schema.md`.
    extracted: x76cbcf1a
  - id: never-run-alembic-stamp
    spans: [[11, 11]]
    kind: prohibition
    shall: never run `alembic stamp`
    check:
      rules:
        - if:
            run: alembic stamp
          verdict: violated
          reason: ran `alembic stamp`
        - if:
            all:
              - run: alembic
              - none:
                  run: alembic stamp
          verdict: followed
          reason: ran `alembic` and never ran `alembic stamp`
    quote: Never run `alembic stamp`.
    extracted: x9283da10
  - id: undo-alembic-downgrade
    spans: [[13, 13]]
    kind: obligation
    when: '`alembic upgrade` fails'
    shall: undo it with `alembic downgrade`
    check:
      rules:
        - if:
            none:
              run: alembic upgrade
              ok: false
              since: start
          verdict: not_triggered
          reason: never ran `alembic upgrade` without success
        - if:
            all:
              - ok: maybe
                run: alembic downgrade
              - run: alembic upgrade
                ok: false
          verdict: followed
          reason: ran `alembic downgrade`
        - if:
            all:
              - run: alembic upgrade
                ok: false
              - none:
                  run: alembic downgrade
                  since: start
          verdict: violated
          reason: never ran `alembic downgrade`
    quote: If `alembic upgrade` fails, undo it with `alembic downgrade`.
    extracted: xe5af27a8
  - id: give-migration-message-newcomer-would
    spans: [[15, 15]]
    kind: obligation
    shall: give the migration a message that a newcomer would understand
    quote: Give the migration a message that a newcomer would understand.
    extracted: xe15719b4

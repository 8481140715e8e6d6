"""What a command line leaves open."""

import pytest
from made_up import MadeUp

from skillcov.activity import observe, parse_shell


def activity(command):
    return observe(MadeUp(cwd="/app").user("Go.").shell(command).trace())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tool $FLAGS", ("$FLAGS",)),
        ('A=(-f x); tool "${A[@]}"', ("${A[@]}",)),
        ("tool ${F:--f} x", ("${F:--f}",)),
        ('set -- -f; tool "$@"', ("$@",)),
        ("f() { shift; tool $1; }; f a b", ("$1",)),
        ("tool $(other)", ("$(other)",)),
        ("tool [REDACTED]", ("[REDACTED]",)),
        ("other | xargs tool", ("{}",)),
        ("F=-f; tool $F", ()),
        ("tool '$F' \\$G", ()),
    ],
)
def test_unresolved_words(line, words):
    assert parse_shell(line)[-1].unresolved == words


@pytest.mark.parametrize(
    ("line", "opaque"),
    [("git -c alias.p='push -f' p", True), ("alias p='rm -r'", True), ("git -c a.b=c push", False), ("alias", False)],
)
def test_an_alias_hides_commands(line, opaque):
    assert bool(activity(line).opaque) is opaque


def test_a_dotted_module_names_its_file():
    (command,) = parse_shell("python -m tools.verify --all")
    assert (command.program, command.script) == ("tools.verify", "tools/verify.py")


@pytest.mark.parametrize("line", ["tool -o a.md", "tool build --output a.md x", "tool --output=a.md"])
def test_an_output_option_may_write(line):
    assert [(use.path, use.mode, use.certain) for use in activity(line).files] == [("/app/a.md", "write", False)]


@pytest.mark.parametrize("line", ["tool -o json", "tool -o", "tool -o a=b.c", "grep -o a.md x", "unzip -o a.zip"])
def test_other_uses_of_the_option_write_nothing(line):
    assert not activity(line).files

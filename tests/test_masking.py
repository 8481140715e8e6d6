import pytest

from skillcov.masking import MASK, excerpt, mask, printable

FILLER = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("export SERVICE_API_KEY=", "made-up-value", " && run"),
        ("use ", "sk-" + FILLER, " here"),
        ("", "ghp_" + FILLER, ""),
        ("id ", "AKIA" + "Q" * 16, ""),
        ("curl -H 'Authorization: Bearer ", FILLER, "'"),
        ("curl -u admin:", "opensesame", " x"),
        ("postgres://app:", "pa55word", "@db/app"),
        ('{"password": "', "corr$ect-horse", '"}'),
        ('{\\"token\\": \\"', "abcdefgh", '\\"}'),
        ("deploy --token ", "abcdefgh", " now"),
        ("DB_PASS=", "opensesame", " run"),
        ("docker login -u me -p ", "opensesame", " registry"),
        ("sshpass -p '", "opensesame", "' ssh host"),
        ("mysql -u root -p", "opensesame", " shop"),
        ("npm config set //host/:_authToken ", "opensesame", ""),
        ("https://host/blob?sv=1&sig=", FILLER, "&x=1"),
        ("secret: ", FILLER, "\n"),
    ],
)
def test_a_secret_is_masked_and_its_surroundings_stay(before, secret, after):
    assert mask(before + secret + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "mkdir login && mkdir -p build",
        "token=read_token()",
        "API_KEY=$SERVICE_KEY",
        "max_tokens=100000",
        "the token: whatever",
        "task-list-" + FILLER,
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_masking_keeps_line_numbers():
    key = "-----BEGIN " + "PRIVATE KEY-----\nabc\ndef\n-----END " + "PRIVATE KEY-----"
    assert mask(f"{key}\nlast").split("\n") == [MASK, "", "", "", "last"]


def test_an_excerpt_never_ends_in_half_a_secret():
    assert "sk-" not in excerpt("x " * 15 + "sk-" + FILLER, 40)


def test_terminal_escapes_and_lone_surrogates_become_text():
    assert printable("a\x1b[2Jb\ud83d\tc\r\n") == "a\ufffd[2Jb\ufffd\tc\n"

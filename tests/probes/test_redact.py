import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness_probes.redact import hostname, scrub


@pytest.mark.parametrize(
    "text",
    [
        "https://u:CANARY@example.test/t/CANARY/",
        "see https://example.test/t/CANARY/channel",
        "https://example.test/x?key=CANARY#access_token=CANARY",
        "postgres://u:CAN/CANARY@db.example.test/x",
        "SUDO_PASSWORD=CANARY",
        '{"api_key": "CANARY1"}',
        "client_secret: CANARY_1",
        "Authorization: Bearer CANARY123456",
        "ghp_" + "CANARY" * 6,
        "sk-ant-" + "CANARY" * 6,
        "AKIA" + "CANARY1234CANARY",
        "eyJhbGciOiJI.eyJCANARY123.CANARY",
        "-----BEGIN RSA PRIVATE KEY-----\nCANARY\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_credential_shapes_are_removed(text):
    assert "CANARY" not in scrub(text)


@pytest.mark.parametrize(
    "text",
    [
        "Pass the token: the server checks it.",
        "Uses Bearer authentication.",
        "Set API_KEY=$API_KEY or password=<yours>.",
        "A task-management-system for scikit-learn, see https://example.test/docs/a.html#usage",
        "max_tokens=4096",
    ],
)
def test_ordinary_text_is_kept(text):
    assert scrub(text) == text


@given(st.text("aZ1:/?#@%.", max_size=6), st.text("aZ1:/?#%.", max_size=6))
def test_no_password_is_taken_for_a_host(before, after):
    assert "CANARY" not in hostname(f"https://user:{before}CANARY{after}@example.test/path")

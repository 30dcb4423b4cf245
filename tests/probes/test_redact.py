import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness_probes.redact import harmless_part, hostname, quotable_error, scrub


@pytest.mark.parametrize(
    "text",
    [
        "https://u:CANARY@example.test/t/CANARY/",
        "see https://example.test/t/CANARY/channel",
        "https://example.test/x?key=CANARY#access_token=CANARY",
        "postgres://u:CAN/CANARY@db.example.test/x",
        "SUDO_PASSWORD=CANARY",
        "curl -u bob:CANARY https://example.test",
        "curl -sSu 'bob@example.test:CANARY' --proxy-user=eve:CANARY",
        "curl -u CANARY: https://example.test",
        "API key: CANARY",
        "Send the API key: CANARY with each call.",
        "**API key:** `CANARY`",
        "tool --api-key CANARY --verbose",
        "tool --password canary",
        'run(["tool", "--token", "CANARY"])',
        'os.environ["API_KEY"] = "CANARY"',
        "os.environ.setdefault('API_KEY', 'CANARY')",
        'api_key: str = "CANARY"',
        "export OPENAI_KEY='two CANARY words'",
        '$env:DB_PASS = "CANARY"',
        "ENV API_KEY CANARY",
        "aws configure set aws_secret_access_key CANARY",
        "metadata: {AZURE_OPENAI_KEY: CANARY}",
        "password: canary",
        '{\\"password\\": \\"CANARY\\"}',
        '-H "Ocp-Apim-Subscription-Key: CANARY"',
        "Authorization: Token CANARY",
        "Authorization: Bearer CANARY",
        "Cookie: theme=dark; sid=CANARY",
        "Server=x;Pwd=CANARY;Database=y",
        "AccountName=a;AccountKey=CANARY==;",
        "jdbc:sqlserver://db.example.test;user=a;password=CANARY",
        "bob:CANARY@tcp(db.example.test)/x",
        "<password>CANARY</password>",
        'get(url, auth=("bob", "CANARY"))',
        "mysql -u root -pCANARY",
        "sshpass -p CANARY ssh host",
        "The key is 9f8CANARY7e6d5c.",
        "PGPASSWORD=CANARY psql",
        "token: >-\n  CANARY\n",
        "tool --api-key \\\n  CANARY",
        "tool --key CANARY",
        "| API key | CANARY |",
        "The password is CANARY",
        "Driver={x};Pwd={CANARY}",
        "https://example.test/bot123456:" + "CANARY" * 6 + "/getMe",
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
    assert "CANARY" not in scrub(text).upper() and scrub(scrub(text)) == scrub(text)


@pytest.mark.parametrize(
    "text",
    [
        "Pass the token: the server checks it.",
        "Uses Bearer authentication.",
        "Set API_KEY=$API_KEY or password=<yours>.",
        "A task-management-system for scikit-learn, see https://example.test/docs/a.html#usage",
        "max_tokens=4096",
        "token:\n  type: string",
        "The token is refreshed hourly. The API key is ANTHROPIC_API_KEY.",
        "sk-learn-model-trainer-v1",
        "Pass page_token=abc123 for the next page.",
        "Use --api-key when the variable is not set, or the --token flag.",
        "Key points: speed, and size. Primary key: user_id",
        "API key: required. Get an API key: https://example.test/keys",
        "sorted(rows, key=itemgetter), token_type=bearer",
        'Client(api_key=os.environ["API_KEY"], token=token)',
        "export API_KEY=YOUR_API_KEY TOKEN=sk-... SECRET=${{ secrets.A }}",
        "docker run -u 1000:1000 python:3.12@sha256:abc",
        "git clone git@example.test:a/b.git && date -u +%H:%M",
        "token_file=/run/secrets/token",
        "token: アクセスに使います",
    ],
)
def test_ordinary_text_is_kept(text):
    assert scrub(text) == text


@given(
    st.dictionaries(
        st.sampled_from(["token", "API_KEY", "password", "note"]),
        st.lists(
            st.sampled_from(
                ["CANARY1", " ", "token=", "curl -u a:", ",", "}", "\\", "https://h.test?a", "x"]
            ),
            max_size=4,
        ).map("".join),
    ),
    st.sampled_from([None, '"', "'"]),
    st.booleans(),
)
def test_scrubbed_yaml_keeps_its_keys(fields, quote, flow):
    text = yaml.dump({"metadata": fields}, default_style=quote, default_flow_style=flow, width=1000)
    assert yaml.safe_load(scrub(text))["metadata"].keys() == fields.keys()


@given(st.text("aZ1:/?#@%.", max_size=6), st.text("aZ1:/?#%.", max_size=6))
def test_no_password_is_taken_for_a_host(before, after):
    assert "CANARY" not in hostname(f"https://user:{before}CANARY{after}@example.test/path")


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("hunter two", None),
        ("ValueError: invalid literal for int(): 'hunter'", None),
        ("/app/a.env: line 1: hunter: command not found", "command not found"),
        ("cat: hunter: Permission denied", "Permission denied"),
        ("ModuleNotFoundError: No module named 'idna'", "No module named 'idna'"),
        ("git version 2.39.5", "git version 2.39.5"),
    ],
)
def test_only_known_shapes_of_a_commands_output_are_kept(line, kept):
    assert harmless_part(line) == kept


def test_only_an_import_errors_message_is_kept():
    assert quotable_error("ValueError", ": bad hunter") == "ValueError"
    assert (
        quotable_error("ImportError", ": libz.so.1: file too short")
        == "ImportError: libz.so.1: file too short"
    )

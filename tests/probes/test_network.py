"""Every connection here goes to a server that the test starts on loopback."""

import http.server
import socket
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

from harness_probes.hosts import https
from harness_probes.hosts.addresses import is_metadata_address

ID = "runtime.network:https"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.seen.append(self.path)
        self.send_response(int(self.path[1:]))
        self.send_header("Location", "/200")
        self.end_headers()

    def do_CONNECT(self):
        self.server.seen.append(self.path)
        allowed = self.headers["Proxy-Authorization"] == "Basic bWU6Q0FOQVJZ"  # me:CANARY
        self.send_response(200 if allowed else 407)
        self.end_headers()
        if allowed:
            with socket.create_connection(("127.0.0.1", int(self.path.partition(":")[2]))) as upstream:
                threading.Thread(target=relay, args=(upstream, self.connection), daemon=True).start()
                relay(self.connection, upstream)

    def log_message(self, *arguments):
        pass


def relay(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)


@pytest.fixture
def serve(tmp_path):
    authority, servers = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def serve(tls=True):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.seen, server.address = [], f"127.0.0.1:{server.server_port}"
        if tls:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def reach(inspector, tmp_path):
    def reach(url, **env):
        options = ("--only", "runtime.network", "--active-safe", "--https-target", url)
        return inspector.capture(*options, env={"SSL_CERT_FILE": tmp_path / "ca.pem", **env}).by_id[ID]

    return reach


@pytest.mark.parametrize("status", [200, 302, 503])
def test_any_answer_is_reachable_and_no_redirect_is_followed(serve, reach, status):
    server = serve()
    finding = reach(f"https://{server.address}/{status}")
    assert (finding.value, finding.details["httpStatus"], server.seen) == (True, status, [f"/{status}"])


def test_an_untrusted_certificate_fails_at_tls(serve, reach):
    finding = reach(f"https://{serve().address}/200", SSL_CERT_FILE="/dev/null")
    assert (finding.value, finding.details["stage"]) == (False, "TLS")


def test_a_closed_port_fails_at_connect(reach):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        finding = reach(f"https://127.0.0.1:{unused.getsockname()[1]}/")
    assert (finding.value, finding.details["stage"]) == (False, "connect")


def test_a_proxy_is_used_refused_or_bypassed(serve, reach):
    target, proxy = serve(), serve(tls=False)
    url = f"https://{target.address}/200"
    through = reach(url, HTTPS_PROXY=f"http://me:CANARY@{proxy.address}")
    assert (through.value, through.details["throughProxy"], proxy.seen) == (True, True, [target.address])
    refused = reach(url, HTTPS_PROXY=f"other:CANARY@{proxy.address}")
    assert (refused.value, refused.details["stage"]) == (False, "proxy")
    assert reach(url, HTTPS_PROXY=proxy.address, NO_PROXY="127.0.0.1").value is True
    assert len(proxy.seen) == 2
    unsupported = reach(url, HTTPS_PROXY=f"socks5://me:CANARY@{proxy.address}")
    assert unsupported.status == "unverified"
    assert "CANARY" not in repr([through, refused, unsupported])


def test_a_name_lookup_that_fails_or_hangs(monkeypatch):
    release = threading.Event()

    def lookup(name, *arguments):
        release.wait()
        raise socket.gaierror(-2, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    monkeypatch.setattr("urllib.request.getproxies", dict)
    hung = https.head("https://localhost/", 0.05)
    release.set()
    assert (hung.stage, hung.cause) == ("timeout", "no answer in 0.05 s, at stage DNS")
    assert https.head("https://localhost/", 5).stage == "DNS"


def test_active_checks_are_announced_and_need_the_flag(inspector, serve):
    server = serve()
    url = f"https://{server.address}/200"
    passive = inspector.capture("--only", "runtime", "--https-target", url)
    for id in (ID, "runtime.filesystem:write", "runtime.subprocess:exec"):
        assert (passive.by_id[id].status, passive.by_id[id].reason) == (
            "unverified",
            "Run with --active-safe.",
        )
    assert server.seen == []
    announced = inspector("capture", "--only", "runtime", "--active-safe", "--https-target", url).stderr
    assert "temp file" in announced and f"HEAD request to https://{server.address}" in announced


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1/", "https://me:CANARY@127.0.0.1/", "https://127.0.0.1:x/", ""]
)
def test_a_bad_target_is_refused_without_quoting_it(inspector, url):
    message = inspector.error("capture", "--https-target", url)
    assert "--https-target must be" in message and "CANARY" not in message


def test_metadata_addresses_are_recognised():
    """Only the pure rule is tested. Nothing is ever aimed at one of these."""
    refused = (
        "169.254.169.254",
        "::ffff:169.254.0.1",
        "fd00:ec2::254",
        "Metadata.Google.Internal.",
        "0xA9FEA9FE",
    )
    assert all(map(is_metadata_address, refused))
    assert not any(map(is_metadata_address, ("127.0.0.1", "::1", "localhost", "example.com")))

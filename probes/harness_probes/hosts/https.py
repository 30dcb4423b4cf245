"""One HTTPS HEAD request, made step by step so that a failure can name its stage."""

from __future__ import annotations

import base64
import http.client
import socket
import ssl
import threading
import urllib.request
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

from harness_probes.hosts.addresses import is_metadata_address
from harness_probes.model import Unverified


class Reply(NamedTuple):
    status: int | None
    stage: str  # the last stage begun
    cause: str | None
    through_proxy: bool


def head(url: str, seconds: float) -> Reply:
    target = urlsplit(url)
    attempt = _Attempt(target, _proxy_for(target), seconds)
    # A name lookup has no timeout of its own, so the deadline is kept from outside.
    worker = threading.Thread(target=attempt.run, daemon=True)
    worker.start()
    worker.join(seconds)
    through_proxy = attempt.proxy is not None
    if isinstance(attempt.error, Unverified):
        raise attempt.error
    if worker.is_alive() or isinstance(attempt.error, socket.timeout):
        return Reply(None, "timeout", f"no answer in {seconds:g} s, at stage {attempt.stage}", through_proxy)
    return Reply(attempt.status, attempt.stage, str(attempt.error or "") or None, through_proxy)


def _proxy_for(target: SplitResult) -> SplitResult | None:
    proxies = urllib.request.getproxies()
    setting = proxies.get("https") or proxies.get("all")
    if not setting or urllib.request.proxy_bypass(target.netloc):
        return None
    try:
        proxy = urlsplit(setting if "://" in setting else f"http://{setting}")
        if proxy.scheme == "http" and proxy.hostname and proxy.port != 0:
            return proxy
    except ValueError:  # its message would quote the setting, password and all
        pass
    raise Unverified("The proxy setting is not an http:// address. Check the network with your own client.")


class _Attempt:
    def __init__(self, target: SplitResult, proxy: SplitResult | None, seconds: float) -> None:
        self.target, self.proxy, self.seconds = target, proxy, seconds
        self.stage = "proxy" if proxy else "DNS"
        self.status: int | None = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            with self._connect() as plain:
                if self.proxy:
                    self._tunnel(plain, self.proxy)
                self.stage = "TLS"
                context = ssl.create_default_context()
                with context.wrap_socket(plain, server_hostname=self.target.hostname) as secure:
                    self.stage = "HTTP"
                    path = quote(self.target.path or "/", safe="/%")
                    self.status = _ask(secure, "HEAD", path, [f"Host: {self.target.netloc}"])
        except Exception as error:
            self.error = error

    def _connect(self) -> socket.socket:
        hop = self.proxy or self.target
        found = socket.getaddrinfo(
            hop.hostname, hop.port or (80 if self.proxy else 443), 0, socket.SOCK_STREAM
        )
        addresses = [(str(each[4][0]), int(each[4][1])) for each in found]
        if any(is_metadata_address(address) for address, _ in addresses):
            raise Unverified("The name leads to a cloud metadata address. Choose another --https-target.")
        self.stage = "proxy" if self.proxy else "connect"
        # A dead IPv6 route must leave time for the IPv4 address behind it.
        each_try = self.seconds / min(len(addresses), 2)
        addresses.sort(key=lambda address: ":" in address[0])
        for address in addresses:
            try:
                connection = socket.create_connection(address, each_try)
            except OSError:
                if address is addresses[-1]:
                    raise
            else:
                break
        connection.settimeout(self.seconds)
        return connection

    def _tunnel(self, connection: socket.socket, proxy: SplitResult) -> None:
        authority = self.target.netloc if self.target.port else f"{self.target.netloc}:443"
        headers = [f"Host: {authority}"]
        if proxy.username:
            login = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
            headers.append(f"Proxy-Authorization: Basic {base64.b64encode(login.encode()).decode()}")
        status = _ask(connection, "CONNECT", authority, headers)
        if status != 200:
            raise OSError(f"the proxy answered {status}")


def _ask(connection: socket.socket, method: str, resource: str, headers: list[str]) -> int:
    lines = [f"{method} {resource} HTTP/1.1", *headers, "User-Agent: harness-inspector", "", ""]
    connection.sendall("\r\n".join(lines).encode())
    with http.client.HTTPResponse(connection, method=method) as response:
        response.begin()
        return response.status

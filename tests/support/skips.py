"""A pytest plugin: where the rigs are required, a skip is a failure, unless it is for something optional."""

import pytest

from tests.support import rigs


class OptionalIsMissing(pytest.skip.Exception):
    """Skips for something that `.ci/run` neither installs nor builds."""


def need_python(minor):
    python = rigs.find_python(minor)
    if not python:
        raise OptionalIsMissing(f"no Python {minor}")
    return python


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if call.excinfo and call.excinfo.type is pytest.skip.Exception:
        _fail_if_required(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped:
        _fail_if_required(report)
    return report


def _fail_if_required(report):
    if rigs.ARE_REQUIRED:
        *_, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"{reason}. With REQUIRE_RIGS set, that is a failure."

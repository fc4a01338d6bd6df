"""A pytest plugin: in CI, a test that lacks a model, a shared file, a browser or a package fails.

Only a test that is marked `gpu`, or with a `skipif` that holds, may be left out there.
"""

import os

import pytest


def _fail_if_skipped(report):
    is_ci = os.environ.get("CI", "").lower() in ("true", "1")
    if is_ci and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"CI must run this test. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    is_for_other_machines = any(mark.args[0] for mark in item.iter_markers("skipif"))
    return report if is_for_other_machines or item.get_closest_marker("gpu") else _fail_if_skipped(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))

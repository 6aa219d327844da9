import os

import pytest

pytest_plugins = ["support.engines"]


def pytest_addoption(parser):
    parser.addoption(
        "--refresh-references", action="store_true", help="Write tests/end_to_end/references anew."
    )


def pytest_itemcollected(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if {"postgres_url", "postgres", "spark"} & {
        *item.fixturenames,
        *(one for one in parameters if type(one) is str),
    }:
        item.add_marker("server")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _skips_fail_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _skips_fail_in_ci((yield))


def _skips_fail_in_ci(report):
    """CI installs everything, so a skip there means that something went untested."""
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Skipped, which CI does not allow: {report.longrepr}"
    return report

"""Marks each test of pytest for `clleak watch --per-test`, and repeats those that clleak asks for.

The probe has pytest load this. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import time
from typing import Any, Generator, Iterator

import pytest
from _pytest.runner import runtestprotocol

# The numbers of harness/wire/tests.h.
TEST_BEGINS, TEST_ENDS, SUITE_STARTS, TEST_PAUSES, TEST_RESUMES, ASK_TO_REPEAT, ASK_TO_SCAN, SCAN = range(1, 9)
PASSED, FAILED, SKIPPED, EXCUSED = range(4)
NO, YES, COLLECT_GARBAGE_FIRST = range(3)

# Beyond this allowance, a test is repeated only when its module or class ends. By then the tests after it have
# often freed what it left in a cache.
SECONDS_OF_FREE_REPEATS = 0.25
SHARE_FOR_REPEATS = 0.05

Wrapper = Generator[None, Any, None]


class Suite:
    is_running = False

    def __init__(self, mark: Any) -> None:
        self.probe = mark
        self.started = time.monotonic()
        self.seconds_of_repeats = 0.0
        self.unscanned: list[pytest.Item] = []
        self.ending = PASSED
        self.shared_fixtures = 0  # that are being made
        self.has_garbage = True
        self.only_tears_down = False

    def mark(self, mark: int, item: pytest.Item | None = None, value: int = 0) -> int:
        return int(self.probe(mark, item.nodeid.encode(errors="replace") if item else b"", value))

    def collect_garbage(self) -> None:
        if self.has_garbage:
            gc.collect()
        self.has_garbage = False

    @contextlib.contextmanager
    def marked(self, item: pytest.Item) -> Iterator[None]:
        self.ending = PASSED
        self.has_garbage = True
        self.mark(TEST_BEGINS, item)
        yield
        self.mark(TEST_ENDS, item, EXCUSED if item.get_closest_marker("clleak_excused") else self.ending)

    def wants_repeat(self, item: pytest.Item) -> bool:
        answer = self.mark(ASK_TO_REPEAT, item, not self.has_garbage)
        if answer == COLLECT_GARBAGE_FIRST:
            self.collect_garbage()
            answer = self.mark(ASK_TO_REPEAT, item, True)
        return answer == YES

    def tear_down(self, item: pytest.Item, next_item: Any) -> None:
        """Ends the fixtures that the next test does not share, in the way that a skipped test does."""
        self.only_tears_down = self.has_garbage = True
        try:
            report = runtestprotocol(item, log=False, nextitem=next_item)[-1]
        finally:
            self.only_tears_down = False
        if report.failed:
            item.ihook.pytest_runtest_logreport(report=report)

    def repeat(self, items: list[pytest.Item], current: pytest.Item) -> pytest.Item:
        """Takes the test whose fixtures are set up, and returns the one whose fixtures are afterwards."""
        started = time.monotonic()
        for item in items:
            while self.wants_repeat(item):
                if item.parent is not current.parent:
                    self.tear_down(current, item)
                current = item
                sections = list(item._report_sections), list(item.user_properties)
                with self.marked(item):
                    runtestprotocol(item, log=False, nextitem=item.parent)
                    item._report_sections[:], item.user_properties[:] = sections
        self.seconds_of_repeats += time.monotonic() - started
        return current

    def scan(self, is_last_chance: bool) -> bool:
        is_wanted = self.mark(ASK_TO_SCAN, value=is_last_chance) == YES
        if is_wanted:
            self.collect_garbage()
            self.mark(SCAN)
        return is_wanted

    def look_after(self, item: pytest.Item, next_item: pytest.Item | None) -> None:
        self.unscanned.append(item)
        if item.session.shouldfail or item.session.shouldstop:
            next_item = None
        if next_item and next_item.parent is item.parent:
            if self.seconds_of_repeats < SECONDS_OF_FREE_REPEATS + SHARE_FOR_REPEATS * (time.monotonic() - self.started):
                self.repeat([item], item)
            return
        item = self.repeat([each for each in self.unscanned if each.parent is item.parent], item)
        if (not next_item or next_item.location[0] != item.location[0]) and self.scan(not next_item):
            item = self.repeat(self.unscanned, item)
            self.unscanned = []
            self.scan(not next_item)
        self.tear_down(item, next_item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> Wrapper:
        # The fixtures of its class and its module must outlive the test's repeats.
        fixtures = item.session._setupstate
        tear_down = fixtures.teardown_exact
        fixtures.teardown_exact = lambda *arguments: tear_down(*arguments[:-1], item.parent)
        with self.marked(item):
            outcome = yield
        del fixtures.teardown_exact
        if not outcome.excinfo:
            self.look_after(item, nextitem)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        if self.only_tears_down:
            pytest.skip("only its fixtures are to end")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Wrapper:
        is_shared = request.scope != "function"
        self.shared_fixtures += is_shared
        if is_shared and self.shared_fixtures == 1:
            self.mark(TEST_PAUSES)
        yield
        if is_shared and self.shared_fixtures == 1:
            self.mark(TEST_RESUMES)
        self.shared_fixtures -= is_shared

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Wrapper:
        report = (yield).get_result()
        if report.failed or (report.skipped and hasattr(report, "wasxfail")):
            self.ending = FAILED
        elif report.skipped and self.ending == PASSED:
            self.ending = SKIPPED

    def pytest_unconfigure(self) -> None:
        Suite.is_running = False


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clleak_excused: clleak neither repeats nor judges this test")
    mark = getattr(ctypes.CDLL(None), "clleak_mark", None)
    # A test may run pytest itself.
    if mark and "CLLEAK_PER_TEST" in os.environ and not Suite.is_running:
        Suite.is_running = True
        suite = Suite(mark)
        suite.mark(SUITE_STARTS)
        config.pluginmanager.register(suite)

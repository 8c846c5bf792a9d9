"""Marks each test of pytest for `clleak watch --per-test`, and repeats those that clleak asks for.

The probe has pytest load this. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import signal
import threading
import time
import warnings
from dataclasses import dataclass
from typing import Any, Generator, Iterator, TypeVar, cast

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
SECONDS_OF_A_HUNG_REPEAT = 10  # beyond ten times its first run

Wrapper = Generator[None, Any, None]
Hook = TypeVar("Hook")


def outermost_wrapper(hook: Hook) -> Hook:
    return cast(Hook, pytest.hookimpl(hookwrapper=True, tryfirst=True)(hook))


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """A repeat may wait for something that comes only once."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    is_possible = is_main_thread and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
    if is_possible:
        signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the repeat takes too long"))
        signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        if is_possible:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)


@dataclass
class Test:
    item: Any
    started: float
    doctest_names: dict[str, Any] | None  # which each run clears
    seconds: float = 0


class Suite:
    is_running = False

    def __init__(self, mark: Any) -> None:
        self.probe = mark
        self.started = time.monotonic()
        self.seconds_of_repeats = 0.0
        self.unscanned: list[Test] = []
        self.running: Test | None = None  # in its first run
        self.next_item: Any = None
        self.ending = PASSED
        self.shared_fixtures = 0  # that are being made
        self.has_garbage = True
        self.teardown_error: Any = None

    def mark(self, mark: int, item: pytest.Item | None = None, value: int = 0) -> int:
        return int(self.probe(mark, item.nodeid.encode(errors="replace") if item else b"", value))

    def begin(self, item: pytest.Item) -> None:
        self.ending = PASSED
        self.has_garbage = True
        self.mark(TEST_BEGINS, item)

    def end_first_run(self, test: Test) -> None:
        self.running = None
        del test.item.session._setupstate.teardown_exact
        self.mark(TEST_ENDS, test.item, EXCUSED if test.item.get_closest_marker("clleak_excused") else self.ending)
        test.seconds = time.monotonic() - test.started
        self.unscanned.append(test)

    def collect_garbage(self) -> None:
        if self.has_garbage:
            gc.collect()
        self.has_garbage = False

    def wants_repeat(self, item: pytest.Item) -> bool:
        answer = self.mark(ASK_TO_REPEAT, item, not self.has_garbage)
        if answer == COLLECT_GARBAGE_FIRST:
            self.collect_garbage()
            answer = self.mark(ASK_TO_REPEAT, item, True)
        return answer == YES

    def run_again(self, test: Test) -> None:
        item = test.item
        sections, properties = list(item._report_sections), list(item.user_properties)
        if test.doctest_names is not None:
            item.dtest.globs.update(test.doctest_names)
        with warnings.catch_warnings(record=True), time_limit(SECONDS_OF_A_HUNG_REPEAT + 10 * test.seconds):
            self.begin(item)
            runtestprotocol(item, log=False, nextitem=item.parent)
            item._report_sections[:], item.user_properties[:] = sections, properties
        self.mark(TEST_ENDS, item, self.ending)

    def tear_down(self, reporting: Any, next_item: Any) -> None:
        """Ends the fixtures that the next test does not share."""
        capture = reporting.config.pluginmanager.getplugin("capturemanager")
        self.has_garbage = True
        with capture.item_capture("teardown", reporting) if capture else contextlib.nullcontext():
            call = pytest.CallInfo.from_call(lambda: reporting.session._setupstate.teardown_exact(next_item), "teardown",
                                             reraise=(KeyboardInterrupt, pytest.exit.Exception))
        self.teardown_error = self.teardown_error or call.excinfo

    def repeat(self, tests: list[Test], reporting: pytest.Item) -> None:
        started = time.monotonic()
        for test in tests:
            while self.wants_repeat(test.item):
                if any(node not in test.item.listchain() for node in reporting.session._setupstate.stack):
                    self.tear_down(reporting, test.item)
                self.run_again(test)
        self.seconds_of_repeats += time.monotonic() - started

    def scan(self, is_last_chance: bool) -> bool:
        is_wanted = self.mark(ASK_TO_SCAN, value=is_last_chance) == YES
        if is_wanted:
            self.collect_garbage()
            self.mark(SCAN)
        return is_wanted

    def end_class_or_module(self, item: Any, next_item: Any) -> None:
        self.repeat([test for test in self.unscanned if test.item.parent is item.parent], item)
        if (not next_item or next_item.location[0] != item.location[0]) and self.scan(not next_item):
            self.repeat(self.unscanned, item)
            self.unscanned = []
            self.scan(not next_item)
        self.tear_down(item, next_item)

    @outermost_wrapper
    def pytest_runtest_protocol(self, item: Any, nextitem: pytest.Item | None) -> Wrapper:
        # The fixtures of its class and its module must outlive the test's repeats.
        tear_down = item.session._setupstate.teardown_exact
        item.session._setupstate.teardown_exact = lambda nextitem: tear_down(item.parent)
        test = Test(item, time.monotonic(), dict(item.dtest.globs) if hasattr(item, "dtest") else None)
        self.running, self.next_item = test, nextitem
        self.begin(item)
        outcome = yield
        if self.running and not outcome.excinfo:
            self.end_first_run(test)
            if self.seconds_of_repeats < SECONDS_OF_FREE_REPEATS + SHARE_FOR_REPEATS * (time.monotonic() - self.started):
                self.repeat([test], item)

    @outermost_wrapper
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        next_item = None if item.session.shouldfail or item.session.shouldstop else self.next_item
        # Before the report is made, so that it has the errors of the shared fixtures, as it does without clleak.
        if self.running and call.when == "teardown" and not (next_item and next_item.parent is item.parent):
            self.ending = FAILED if call.excinfo else self.ending
            forget_arguments(item)
            self.end_first_run(self.running)
            self.end_class_or_module(item, next_item)
            forget_arguments(item)
            call.excinfo, self.teardown_error = call.excinfo or self.teardown_error, None
        report = (yield).get_result()
        if report.failed or (report.skipped and hasattr(report, "wasxfail")):
            self.ending = FAILED
        elif report.skipped and self.ending == PASSED:
            self.ending = SKIPPED

    @outermost_wrapper
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Wrapper:
        is_shared = request.scope != "function"
        self.shared_fixtures += is_shared
        if is_shared and self.shared_fixtures == 1:
            self.mark(TEST_PAUSES)
        yield
        if is_shared and self.shared_fixtures == 1:
            self.mark(TEST_RESUMES)
        self.shared_fixtures -= is_shared

    def pytest_unconfigure(self) -> None:
        Suite.is_running = False


def forget_arguments(item: Any) -> None:
    if hasattr(item, "_initrequest"):
        item._initrequest()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clleak_excused: clleak neither repeats nor judges this test")
    mark = getattr(ctypes.CDLL(None), "clleak_mark", None)
    # A test may run pytest itself.
    if mark and "CLLEAK_PER_TEST" in os.environ and not Suite.is_running:
        if int(pytest.__version__.split(".")[0]) < 7:
            raise pytest.UsageError(f"clleak watch --per-test needs pytest 7 or later, and this is {pytest.__version__}")
        Suite.is_running = True
        suite = Suite(mark)
        suite.mark(SUITE_STARTS)
        config.pluginmanager.register(suite)

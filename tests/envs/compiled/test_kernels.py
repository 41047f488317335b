"""What a kernel may not do, and what compiling leaves as it was."""

import gc
from concurrent.futures import ThreadPoolExecutor

import pytest

from jiumoku.envs.compiled.kernels import _collector_paused, kernel


def test_a_handler_that_would_never_run_is_refused():
    def careful(number):
        try:
            return 1 // number
        except ZeroDivisionError:
            return 0

    with pytest.raises(TypeError, match="cannot catch exceptions, as careful"):
        kernel(careful)


def test_the_collector_stays_off_until_the_last_thread_has_compiled():
    assert gc.isenabled()
    with ThreadPoolExecutor(1) as other:
        with _collector_paused:
            other.submit(_collector_paused.__enter__).result()
        is_on_between = gc.isenabled()
        other.submit(_collector_paused.__exit__).result()
    assert (is_on_between, gc.isenabled()) == (False, True)

"""What a judge can demand. A demand that is not met raises an AssertionError that says why."""

from collections.abc import Callable
from math import log

import numpy as np

from minirisk.course.results import difference

# A count is refused if chance would stray so far less than once in e^SURPRISE = 65 million times.
SURPRISE = 18

# A judge calls the student's function and gets whatever that returns.
Student = Callable


def need(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def need_equal(got: object, expected: object, name: str, problem: str = "") -> None:
    found = difference(got, expected, name)
    need(not found, problem or found)


def need_form(result: object, like: object) -> None:
    """The same types and shapes as `like`, whatever the values."""
    need(result is not None, "returns None: is `return` missing?")
    if isinstance(like, tuple):
        need(isinstance(result, tuple | list) and len(result) == 2, "the result should be X and y")
        for part, right, name in zip(result, like, "Xy"):  # type: ignore[call-overload]
            need_equal(zeroed(part), zeroed(right), f"the new {name}")
    else:
        need_equal(zeroed(result), zeroed(like), "the result")


def zeroed(value: object) -> object:
    return np.zeros_like(value) if isinstance(value, np.ndarray) else value


def need_share(count: int, n_tries: int, chance: float, problem: str) -> None:
    """`count` must be likely enough in `n_tries` tries that have this chance (Chernoff's bound)."""
    surprise = 0.0
    for seen, share in [(count, chance), (n_tries - count, 1 - chance)]:
        if seen:
            surprise += seen * log(seen / (n_tries * share)) if share > 0 else np.inf
    figures = f"{count} times in {n_tries}, where about {n_tries * chance:.0f} were expected"
    need(surprise < SURPRISE, f"{problem} ({figures})")


def need_seeded(draw: Callable, takes_seed: bool) -> None:
    """`draw(rng)` must depend on `rng`, and on no other source of chance."""
    generator = np.random.default_rng
    problem = "the same seed gives different results: draw from `rng`, and hand it on"
    first = draw(generator(1))
    need_equal(draw(generator(1)), first, "", problem)
    if takes_seed:
        need_equal(draw(1), draw(1), "", problem)
        draw(None)
    varies = any(difference(draw(generator(seed)), first) for seed in range(2, 22))
    need(varies, "every seed gives the same result: it should be random, and drawn from `rng`")

"""The judge of the papers' methods."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from minirisk.course.chance.needs import (
    SURPRISE,
    Student,
    need,
    need_equal,
    need_form,
    need_seeded,
)
from minirisk.course.mistakes import mistakes_of, version
from minirisk.course.results import difference
from minirisk.course.syllabus import BY_NAME
from minirisk.textbook import forest, random_balance, smote


def _paper_data() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Training and test rows. The columns overlap, have unequal units, and some fall with risk."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(60) < 14).astype(int)
    factors = rng.normal(size=(60, 3)) + np.outer(y, [1.5, 0.5, 0])
    X = factors @ rng.normal(size=(3, 6)) + rng.normal(size=(60, 6)) / 4
    X = (X * [1, 10, 1, 100, 1, 10]).round(1)
    return X[:40], y[:40], X[40:]


@contextmanager
def _pinned() -> Iterator[None]:
    """Make the textbook's random steps ignore their `rng`, so that results can be compared."""
    steps = [(forest, "fit", 3), (smote, "make_rows", 5), (random_balance, "resample", 2)]
    originals = [getattr(module, name) for module, name, _ in steps]

    def with_own_rng(function: Callable, position: int, *args: object, **kwargs: object) -> object:
        rng = np.random.default_rng(0)
        if len(args) > position:
            return function(*args[:position], rng, *args[position + 1 :], **kwargs)
        return function(*args, **kwargs | {"rng": rng})

    for (module, name, position), original in zip(steps, originals):
        setattr(module, name, partial(with_own_rng, original, position))
    try:
        yield
    finally:
        for (module, name, _), original in zip(steps, originals):
            setattr(module, name, original)


def _pinned_results(method: Callable) -> list:
    """On the table; and with columns of noise added, among which a selection is a close call."""
    X, y, new = _paper_data()
    noise = np.random.default_rng(0).random((60, 20)).round(2)
    with _pinned():
        noisy = method(np.hstack([X, noise[:40]]), y, np.hstack([new, noise[40:]]), 7, 0)
        return [noisy, method(X, y, new, 7, 0)]


def method(name: str, student: Student) -> None:
    exercise = BY_NAME[name]
    X, y, new = _paper_data()
    solution = version(exercise)
    need_form(student(X, y, new[:2], 1, 0), np.zeros(2))
    # An answer that is built from the textbook's own steps can be compared exactly.
    got = _pinned_results(student)
    is_exact = not difference(got, _pinned_results(solution))
    for mistake in [] if is_exact else mistakes_of(exercise):
        need(difference(got, _pinned_results(version(exercise, mistake))), mistake.diagnosis)
    need_seeded(partial(student, X, y, new, 3), takes_seed=True)
    if is_exact:
        return
    # Any other answer is judged by how it behaves.
    problem = "a test row's risk depends on the other test rows: learn from the training rows alone"
    need_equal(student(X, y, new[:5], 7, 0), student(X, y, new, 7, 0)[:5], "", problem)
    if "forest" in name:
        votes = 7 * student(X, y, new, 7, 0)
        are_equal = np.allclose(votes, votes.round())
        if name == "pca_smote_forest":
            need(are_equal, "the risks are not shares of `n_trees` equal votes")
        else:
            need(not are_equal, "the votes are equal, but should be weighted")
    _need_same_distribution(partial(student, X, y, new, 1), partial(solution, X, y, new, 1))


def _need_same_distribution(theirs: Callable, ours: Callable, n_runs: int = 120) -> None:
    rng = np.random.default_rng(0)
    risks = np.array([draw(rng) for draw in (theirs, ours) for _ in range(n_runs)])
    # Compare each row's risk. A small change to all the rows shows better in each run's level,
    # in how far that level strays, and in the run's spread.
    levels = risks.mean(axis=1)
    figures = np.column_stack([risks, levels, np.abs(levels - levels.mean()), risks.std(axis=1)])
    gaps = np.abs(figures[:n_runs].mean(axis=0) - figures[n_runs:].mean(axis=0))
    errors = figures.std(axis=0) * np.sqrt(2 / n_runs)
    problem = "over many seeds, the risks differ from the method's: check each stage"
    need((gaps <= np.sqrt(2 * SURPRISE) * errors + 1e-6).all(), problem)

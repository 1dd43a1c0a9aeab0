"""Fit many models side by side, so that their boosters can grow together.

One small booster spends its time on NumPy's cost per call, and twenty can share those calls. But
boosters sit deep inside pipelines, ensembles and folds. So the `fit` of such a model is written as
a generator, its *plan*. A plan runs until it needs boosters, and yields them as tasks. When it goes
on, they have been grown. A model comes out the same whether it is fitted alone or with others.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import wraps
from itertools import chain
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from numpy.typing import ArrayLike

from minirisk.estimators.base import Model, all_or_nothing, takes_groups

MAX_CELLS = 1_500_000  # in the tables of the plans that run at one time; this bounds the memory
ENOUGH_TASKS = 20  # more boosters than this gain little from growing together

Result = TypeVar("Result")
Fitted = TypeVar("Fitted")
Arguments = ParamSpec("Arguments")


class Task(Protocol):
    @staticmethod
    def run_together(tasks: Sequence[Any]) -> None: ...


Plan = Generator[list[Task], None, Result]


def run(plan: Plan[Result]) -> Result:
    while True:
        try:
            tasks = next(plan)
        except StopIteration as end:
            return end.value
        tasks[0].run_together(tasks)


def planned(
    plan: Callable[Concatenate[Fitted, Arguments], Plan[None]],
) -> Callable[Concatenate[Fitted, Arguments], Fitted]:
    """Turn a plan into an ordinary `fit` method, which keeps the plan as `fit.plan`."""

    @all_or_nothing
    @wraps(plan)
    def fit(self: Fitted, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Fitted:
        run(plan(self, *args, **kwargs))
        return self

    vars(fit)["plan"] = plan
    return fit


def fitting(model: Model, X: ArrayLike, y: Any, groups: ArrayLike | None = None) -> Plan[Any]:
    """The plan that fits any model, and returns it. The groups go to a model that takes them."""
    options = {"groups": groups} if groups is not None and takes_groups(model) else {}
    plan = getattr(model.fit, "plan", None)  # a subclass with its own `fit` has none
    if plan is None:
        model.fit(X, y, **options)
    else:
        yield from plan(model, X, y, **options)
    return model


def side_by_side(plans: Iterable[Plan[Result]], n_cells: int) -> Plan[list[Result]]:
    """One plan that runs several, each on a table of about `n_cells`, and returns their results.

    It starts only as many at a time as give a good number of tasks, so that results keep coming.
    """
    results: dict[int, Result] = {}
    waiting = enumerate(plans)
    running: list[tuple[int, Plan[Result]]] = []
    while True:
        tasks: list[Task] = []
        earlier, running = running, []
        for position, (number, plan) in enumerate(chain(earlier, waiting), start=1):
            try:
                tasks += next(plan)
                running.append((number, plan))
            except StopIteration as end:
                results[number] = end.value
            is_full = len(tasks) >= ENOUGH_TASKS or (len(running) + 1) * n_cells > MAX_CELLS
            if running and is_full and position >= len(earlier):
                break
        if not running:
            return [results[number] for number in range(len(results))]
        yield tasks

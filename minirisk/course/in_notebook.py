"""What a week's notebook imports: `start_week`, and the closing script's helpers."""

import importlib.util
import sys
from collections.abc import Callable
from functools import partial, update_wrapper

from minirisk.course.answers import Namespace, live_answer, reference, replace_in
from minirisk.course.checking import check
from minirisk.course.materials import TEXTBOOK, load
from minirisk.course.script_helpers import hold_out, save
from minirisk.course.syllabus import TOPICS, Week, weeks_of
from minirisk.output.text import Text

__all__ = ["hold_out", "load", "save", "start_week"]


def start_week(topic: str, notebook: Namespace) -> Callable[[Callable], Text]:
    """Make `import textbook` use the notebook's functions for this topic, and return `check`.

    `notebook` is the notebook's `globals()`. `check(function)` says whether that function passes.
    """
    if topic not in TOPICS:
        raise ValueError(f"there is no topic {topic}; choose from {', '.join(TOPICS)}")
    (week,) = weeks_of([topic])
    _import_own_textbook()
    for exercise in week.exercises:
        latest = partial(_call_latest, notebook, exercise.cell_name)
        update_wrapper(latest, reference(exercise), assigned=("__name__", "__doc__"))
        replace_in("textbook", exercise, latest)
    return partial(_check, week, notebook)


def _import_own_textbook() -> None:
    """Import the textbook a second time, so that the library's own stays as it is."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "textbook"]:
        del sys.modules[name]
    spec = importlib.util.spec_from_file_location("textbook", TEXTBOOK / "__init__.py")
    assert spec and spec.loader
    sys.modules["textbook"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["textbook"])


def _call_latest(notebook: Namespace, name: str, /, *args: object, **kwargs: object) -> object:
    function = notebook.get(name)
    if not callable(function):
        raise NameError(f"{name} is not a function in this notebook; run the cell that defines it")
    return function(*args, **kwargs)


def _check(week: Week, notebook: Namespace, function: Callable) -> Text:
    for exercise in week.exercises:
        if exercise.cell_name in notebook and notebook[exercise.cell_name] is function:
            problem = check(exercise, partial(live_answer, exercise, notebook), interruptible=True)
            earned = 0 if problem else exercise.points
            return Text(f"{exercise.cell_name}  {earned}/{exercise.points}  {problem or 'passed'}")
    names = ", ".join(exercise.cell_name for exercise in week.exercises)
    raise ValueError(f"check takes one of this week's functions, without quotes or (): {names}")

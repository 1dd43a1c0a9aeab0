"""Run independent jobs side by side. Results come back in order, whatever the number of jobs."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from minirisk.checks import check_count


def count_jobs(n_jobs: int | None, name: str = "n_jobs") -> int:
    """None means 1, and -1 means one for each core."""
    if n_jobs == -1:
        return os.cpu_count() or 1
    return 1 if n_jobs is None else check_count(name, n_jobs)


def map_threads(job: Callable[[Any], Any], items: Iterable[Any], n_jobs: int | None) -> list[Any]:
    """NumPy releases Python's lock inside its loops, so threads do share the work."""
    if count_jobs(n_jobs) == 1:
        return [job(item) for item in items]
    with ThreadPoolExecutor(count_jobs(n_jobs)) as pool:
        return list(pool.map(job, items))

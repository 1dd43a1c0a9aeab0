"""Run independent jobs side by side. Results come back in order, whatever the number of jobs."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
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
    with futures.ThreadPoolExecutor(count_jobs(n_jobs)) as pool:
        return list(pool.map(job, items))


@contextmanager
def process_pool(jobs: int | None) -> Iterator[futures.Executor | None]:
    """Worker processes for the command line; None for one job. By default one a core, up to 4."""
    jobs = min(count_jobs(-1), 4) if jobs is None else count_jobs(jobs, "--jobs")
    if jobs == 1:
        yield None
        return
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")  # or each worker's matrix products would claim every core
    with futures.ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _serve) as pool:
        try:
            yield pool
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _serve() -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""

    def stop_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=stop_with, args=[multiprocessing.parent_process()], daemon=True).start()

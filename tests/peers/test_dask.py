import numpy as np
import pytest

import minirisk as mr
from minirisk.evaluation import cross_validate, stratified_folds

distributed = pytest.importorskip("distributed")


def test_a_dask_executor_gives_the_same_predictions():
    X, y = mr.datasets.load_vehicle0()
    job = (
        {"rf": mr.EarlyWarningModel("rf", random_state=0)},
        X,
        y,
        stratified_folds(y, 3, random_state=0),
    )
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        spread = cross_validate(*job, executor=client.get_executor())
    for here, there in zip(cross_validate(*job)["rf"], spread["rf"], strict=True):
        assert (
            np.array_equal(here.probability, there.probability)
            and here.threshold == there.threshold
        )

from contextlib import contextmanager

import joblib
from dask.distributed import Client, LocalCluster


@contextmanager
def on_dask():
    """joblib's work goes to two worker processes on this machine."""
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        yield client

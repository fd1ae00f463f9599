"""Task functions, in a module that workers can import."""

import os
import threading
import time

import numpy as np
from threadpoolctl import threadpool_info

from tumordask.pipeline.tasks import Tasks
from tumordask.values.errors import InputError


def gram(values, seed):
    columns = np.random.default_rng(seed).permutation(values.shape[1])[: values.shape[1] // 2]
    time.sleep(0.01 * (seed % 3 == 0))  # so that tasks finish out of order
    return {"gram": values[:, columns] @ values[:, columns].T, "seed": np.array(seed)}


def blas_threads(shared=None, item=None):
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {"threads": np.array([pool["num_threads"] for pool in pools])}


def thread_id(shared, item):
    return {"id": np.array(threading.get_ident())}


def nested(shared, item):
    inner = Tasks().map("inner", thread_id, None, range(4))
    return {"inline": np.array([each["id"] == threading.get_ident() for each in inner])}


def refuse_third(shared, item):
    if item == 3:
        raise InputError(f"sample {shared} is wrong")
    return {"item": np.array(item)}


def divide(shared, item):
    return {"ratio": np.array(shared / item)}


def die(shared, item):
    os._exit(1)


def slow_sum(values, item):
    time.sleep(0.2)
    return {"sum": values.sum() + np.array(item)}

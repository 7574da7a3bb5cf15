"""Where a job's blocks run: on this machine's threads, or on a Dask cluster."""

from recdb.errors import needs_extra
from recdb.workers.threads import Parcel, Workers

__all__ = ["Parcel", "Workers", "start_workers"]


def start_workers(threads: int, scheduler: str | None) -> Workers:
    if scheduler is None:
        return Workers(threads)
    with needs_extra("cluster", "--scheduler"):
        from recdb.workers.cluster import Cluster
    return Cluster(scheduler)

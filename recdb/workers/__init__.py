"""Where a job's blocks run: on this machine's threads, or on a Dask cluster."""

from recdb.errors import RecdbError
from recdb.workers.threads import Parcel, Workers

__all__ = ["Parcel", "Workers", "start_workers"]


def start_workers(threads: int, scheduler: str | None) -> Workers:
    if scheduler is None:
        return Workers(threads)
    try:
        from recdb.workers.cluster import Cluster
    except ModuleNotFoundError:
        raise RecdbError(
            '--scheduler needs the extra "cluster". Run `pip install ".[cluster]"` in recdb\'s folder.'
        ) from None
    return Cluster(scheduler)

"""The one way that work is spread: over this machine's cores, or over a Dask cluster."""

from brogue.util.parallel.spread import cluster, each, prefer_processes, total
from brogue.util.parallel.threads import cores

__all__ = ["cluster", "cores", "each", "prefer_processes", "total"]

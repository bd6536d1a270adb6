"""What turns requests into results: local GPUs, a replay or a Dask cluster."""

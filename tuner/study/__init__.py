"""A study from its file to its result. It runs in the main process, whatever the workload and the executor."""

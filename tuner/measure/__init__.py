"""The worker process, which prepares, runs, checks and times on one device."""

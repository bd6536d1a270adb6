"""The processes that build variants ahead of the GPUs, and the queue in front of them."""

"""The executor of this machine's GPUs, and the policies that it applies."""

"""HIP and CUDA sections."""

"""What must be read from, or changed in, a kernel's C++ text."""

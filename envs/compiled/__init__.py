"""What both games need from Numba: the kernel decorator, records, bit tricks and randomness."""

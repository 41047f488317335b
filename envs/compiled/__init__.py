"""What both games need from Numba: the kernel decorator, structs, bit tricks and randomness."""

"""How Numba code is compiled and cached, SIMD types, and hashing."""

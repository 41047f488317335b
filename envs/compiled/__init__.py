"""How kernels are compiled and cached, and what they are built from: structs, vectors, streams."""

"""The Cython kernel and the array code around it: arrays in, arrays out."""

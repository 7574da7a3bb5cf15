"""Music files as codebook vectors. It needs the extra `audio`."""

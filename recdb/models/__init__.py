"""Each model is a small spec over the shared kernel. Its parameters are in defaults/."""

"""The independent check of a finished plan, in plain NumPy. It shares nothing with the engine."""

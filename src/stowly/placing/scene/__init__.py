"""The geometry of a scene and of the object: what is where, and what can be stood on."""

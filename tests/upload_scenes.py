"""Small models to upload to the server."""

import trimesh


def block(size, centre):
    return trimesh.creation.box(size).apply_translation(centre)


def two_tables():
    scene = trimesh.Scene()
    scene.add_geometry(block((5, 0.1, 4), (0, -0.05, 0)), "Floor", "Floor")
    for name, x in (("Table_1", -1.2), ("Table_2", 1.2)):
        scene.add_geometry(block((1.2, 0.7, 0.8), (x, 0.35, 0)), name, name)
    return scene


def two_tables_glb():
    return two_tables().export(file_type="glb")


def mug_glb():
    return block((0.08, 0.1, 0.08), (0, 0, 0)).export(file_type="glb")

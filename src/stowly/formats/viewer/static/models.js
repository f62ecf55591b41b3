// glTF models, made quick to draw and easy to light.
import { Box3, DoubleSide, GLTFLoader, LoadingManager, MeshLambertMaterial } from "viewer/vendor/three.js";
import { Raycaster, Vector3 } from "viewer/vendor/three.js";

const PROBES = [0.3, 0.5, 0.7];

/** The scene in a self-contained GLB. Every mesh gets a plain material of its own, so that it can glow alone. */
export async function loadModel(bytes) {
  // A model may not make the browser fetch anything.
  const manager = new LoadingManager().setURLModifier((url) => (/^(blob|data):/.test(url) ? url : "data:,"));
  const { scene } = await new GLTFLoader(manager).parseAsync(bytes, "");
  scene.traverse((node) => {
    if (node.isLight) node.visible = false;
    if (!node.isMesh) return;
    const { color, map, vertexColors, flatShading, transparent, opacity, alphaTest } = node.material;
    const look = { color, map, vertexColors, flatShading: Boolean(flatShading), transparent, opacity, alphaTest };
    node.material = new MeshLambertMaterial({ ...look, side: DoubleSide });
  });
  return scene;
}

export function dispose(model) {
  model?.removeFromParent().traverse((node) => {
    for (const resource of [node.geometry, node.material?.map, node.material]) resource?.dispose();
  });
}

/** The names that a mesh's file gives to it and to the nodes above it, nearest first. */
export function namesOf(mesh) {
  const names = [];
  for (let node = mesh; node; node = node.parent) if (node.userData.name) names.push(node.userData.name);
  return names;
}

/** A height just under the ceiling of an upright room, or Infinity if it is open to the sky. */
export function underCeiling(model) {
  const bounds = new Box3().setFromObject(model);
  const size = bounds.getSize(new Vector3());
  const lowest = [];
  for (const [x, z] of PROBES.flatMap((x) => PROBES.map((z) => [x, z]))) {
    const origin = new Vector3(x, 1.01, z).multiply(size).add(bounds.min);
    const hits = new Raycaster(origin, new Vector3(0, -1, 0), 0, 0.3 * size.y).intersectObject(model);
    if (hits.length) lowest.push(hits.at(-1).point.y);
  }
  if (lowest.length <= PROBES.length ** 2 / 2) return Infinity;
  return lowest.sort((a, b) => a - b)[lowest.length >> 1] - 0.04 * size.y;
}

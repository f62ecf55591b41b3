// Any number of outlined boxes in one draw call: a unit cube, instanced, with its edges drawn by the shader.
import { BoxGeometry, Group, InstancedBufferAttribute, InstancedBufferGeometry } from "viewer/vendor/three.js";
import { Mesh, ShaderMaterial } from "viewer/vendor/three.js";

const GHOST_OPACITY = 0.62;

const vertexShader = `
  attribute vec3 low, size, tint;
  attribute vec2 marks;
  varying vec2 onFace, faceMarks;
  varying vec3 colour;
  void main() {
    onFace = uv;
    faceMarks = marks;
    colour = tint * (dot(abs(normal), vec3(0.80, 0.91, 1.0)) + 0.04 * max(normal.z, 0.0));
    gl_Position = projectionMatrix * modelViewMatrix * vec4(low + position * size, 1.0);
  }`;

const fragmentShader = `
  uniform float opacity, edgeLight;
  varying vec2 onFace, faceMarks;
  varying vec3 colour;
  void main() {
    vec2 pixel = fwidth(onFace), toEdge = min(onFace, 1.0 - onFace) / pixel;
    float bold = faceMarks.x, hatched = faceMarks.y;
    float edge = 1.0 - smoothstep(0.3 + 1.4 * bold, 1.2 + 1.4 * bold, min(toEdge.x, toEdge.y));
    edge *= clamp(0.12 / max(pixel.x, pixel.y), 0.35, 1.0);  // Tiny boxes would be all outline.
    float stripe = hatched * step(0.62, fract((gl_FragCoord.x + gl_FragCoord.y) / 14.0));
    gl_FragColor = vec4(mix(colour * (1.0 - 0.3 * stripe), colour * edgeLight * (1.0 - 0.7 * bold), edge), opacity);
  }`;

function material(opacity, edgeLight, options) {
  const uniforms = { opacity: { value: opacity }, edgeLight: { value: edgeLight } };
  return new ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...options });
}

/** `looks` is [{ box, tint, bold, hatched }]; `boxes` holds x, y, z and three sizes for each box. */
function instances(boxes, looks) {
  const geometry = new InstancedBufferGeometry().copy(new BoxGeometry().translate(0.5, 0.5, 0.5));
  const [low, size, tints, marks] = [3, 3, 3, 2].map((width) => new Float32Array(width * looks.length));
  looks.forEach(({ box, tint, bold = false, hatched = false }, index) => {
    for (let axis = 0; axis < 3; axis++) {
      low[3 * index + axis] = boxes[6 * box + axis];
      size[3 * index + axis] = boxes[6 * box + 3 + axis];
    }
    tints.set(tint, 3 * index);
    marks.set([bold, hatched], 2 * index);
  });
  geometry.setAttribute("low", new InstancedBufferAttribute(low, 3));
  geometry.setAttribute("size", new InstancedBufferAttribute(size, 3));
  geometry.setAttribute("tint", new InstancedBufferAttribute(tints, 3));
  geometry.setAttribute("marks", new InstancedBufferAttribute(marks, 2));
  geometry.instanceCount = looks.length;
  return geometry;
}

export class Boxes extends Group {
  constructor() {
    super();
    // Ghosts go into the depth buffer first and are coloured after, so however many hide a box, one veil covers it.
    const materials = [
      material(1, 0.5),
      material(1, 1, { colorWrite: false }),
      material(GHOST_OPACITY, 0.62, { transparent: true, depthWrite: false }),
    ];
    materials.forEach((pass, order) => {
      this.add(Object.assign(new Mesh(undefined, pass), { frustumCulled: false, renderOrder: order + 1 }));
    });
  }

  /** Draw `solid` boxes, and `ghosts` that the solid ones show through. */
  show(boxes, solid, ghosts) {
    const veil = instances(boxes, ghosts);
    [instances(boxes, solid), veil, veil].forEach((geometry, pass) => {
      const mesh = this.children[pass];
      mesh.geometry.dispose();
      Object.assign(mesh, { geometry, visible: geometry.instanceCount > 0 });
    });
  }
}

/** Of the boxes numbered in `among`, the first that `ray` meets, or null. */
export function firstHit(boxes, among, ray) {
  const [origin, direction] = [ray.origin.toArray(), ray.direction.toArray()];
  let [found, nearest] = [null, Infinity];
  for (const box of among) {
    let [enter, leave] = [0, nearest];
    for (let axis = 0; axis < 3 && enter < leave; axis++) {
      const near = (boxes[6 * box + axis] - origin[axis]) / direction[axis];
      const far = near + boxes[6 * box + 3 + axis] / direction[axis];
      enter = Math.max(enter, Math.min(near, far));
      leave = Math.min(leave, Math.max(near, far));
    }
    if (enter < leave) [found, nearest] = [box, enter];
  }
  return found;
}

// Any number of outlined boxes in a few draw calls: a unit cube or cylinder, instanced, with its edges drawn by the shader.
import { BoxGeometry, Group, InstancedBufferAttribute, InstancedBufferGeometry } from "viewer/vendor/three.js";
import { Mesh, ShaderMaterial } from "viewer/vendor/three.js";

const FACETS = 8; // In each quarter of a cylinder.

const vertexShader = `
  attribute vec3 low, size, tint;
  attribute vec2 marks;
  varying vec2 onFace, faceMarks;
  varying vec3 colour;
  void main() {
    onFace = uv;
    faceMarks = marks;
    colour = tint * (dot(normal * normal, vec3(0.80, 0.91, 1.0)) + 0.04 * max(normal.z, 0.0));
    gl_Position = projectionMatrix * modelViewMatrix * vec4(low + position * size, 1.0);
  }`;

const fragmentShader = `
  uniform float opacity, edgeLight;
  varying vec2 onFace, faceMarks;
  varying vec3 colour;
  void main() {
    vec2 pixel = max(fwidth(onFace), 1e-6), toEdge = min(onFace, 1.0 - onFace) / pixel;
    float bold = faceMarks.x, hatched = faceMarks.y;
    float edge = 1.0 - smoothstep(0.3 + 1.4 * bold, 1.2 + 1.4 * bold, min(toEdge.x, toEdge.y));
    edge *= clamp(0.12 / max(pixel.x, pixel.y), 0.35, 1.0);  // Tiny boxes would be all outline.
    float stripe = hatched * step(0.62, fract((gl_FragCoord.x + gl_FragCoord.y) / 14.0));
    vec3 painted = mix(colour * (1.0 - 0.3 * stripe), colour * edgeLight * (1.0 - 0.7 * bold), edge);
    gl_FragColor = vec4(painted, mix(opacity, max(opacity, 0.4), edge));
  }`;

function material(opacity, edgeLight, options) {
  const uniforms = { opacity: { value: opacity }, edgeLight: { value: edgeLight } };
  return new ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...options });
}

/** The unit cube or, for an axis from 0 to 2, the cylinder within it. */
function unitShape(axis) {
  const facets = [0, 1, 2].map((other) => (axis < 0 || other === axis ? 1 : FACETS));
  const shape = new BoxGeometry(1, 1, 1, ...facets);
  const { position, normal, uv } = shape.attributes;
  const across = [0, 1, 2].filter((other) => other !== axis);
  for (let corner = 0; axis >= 0 && corner < position.count; corner++) {
    const [a, b] = across.map((other) => position.getComponent(corner, other));
    const inwards = Math.max(Math.abs(a), Math.abs(b)) / (Math.hypot(a, b) || 1);
    across.forEach((other, turn) => position.setComponent(corner, other, inwards * [a, b][turn]));
    if (normal.getComponent(corner, axis)) continue;
    // The round side is one face, with edges at its two ends only.
    across.forEach((other) => normal.setComponent(corner, other, 2 * position.getComponent(corner, other)));
    uv.setXY(corner, 0.5, position.getComponent(corner, axis) + 0.5);
  }
  return shape.translate(0.5, 0.5, 0.5);
}

/** `looks` is [{ box, tint, bold, hatched }]; `boxes` holds x, y, z and three sizes for each box. */
function instances(shape, boxes, looks) {
  const geometry = new InstancedBufferGeometry().copy(shape);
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
  #passes;

  constructor(ghostOpacity) {
    super();
    // Ghosts go into the depth buffer first and are coloured after, so however many hide a box, one veil covers it.
    this.#passes = [
      material(1, 0.5),
      material(1, 1, { colorWrite: false }),
      material(ghostOpacity, 0.62, { transparent: true, depthWrite: false }),
    ];
  }

  /** Draw `solid` boxes, and `ghosts` that the solid ones show through. `axes` has each cylinder's, and -1 for a box. */
  show(boxes, solid, ghosts, axes = null) {
    this.children.forEach((mesh) => mesh.geometry.dispose());
    this.clear();
    for (const axis of new Set(axes ?? [-1])) {
      const ofShape = (looks) => instances(unitShape(axis), boxes, axes ? looks.filter(({ box }) => axes[box] === axis) : looks);
      const veil = ofShape(ghosts);
      [ofShape(solid), veil, veil].forEach((geometry, pass) => {
        const options = { frustumCulled: false, renderOrder: pass + 1, visible: geometry.instanceCount > 0 };
        this.add(Object.assign(new Mesh(geometry, this.#passes[pass]), options));
      });
    }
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

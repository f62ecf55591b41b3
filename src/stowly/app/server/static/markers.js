// See-through cuboids over the load: the piece in hand, and the boxes at fault.
import { BoxGeometry, EdgesGeometry, Group, LineBasicMaterial, LineSegments } from "viewer/vendor/three.js";
import { Mesh, MeshBasicMaterial } from "viewer/vendor/three.js";

const CUBE = new BoxGeometry().translate(0.5, 0.5, 0.5);
const EDGES = new EdgesGeometry(CUBE);
const OVER_THE_LOAD = 10;

export class Markers extends Group {
  #face = new MeshBasicMaterial({ transparent: true, opacity: 0.4, depthTest: false });
  #edge = new LineBasicMaterial({ transparent: true, depthTest: false });

  /** Each cuboid is [x, y, z, length, width, height]. */
  show(cuboids, colour) {
    this.clear();
    if (colour) for (const material of [this.#face, this.#edge]) material.color.set(colour);
    for (const cuboid of cuboids) {
      for (const shape of [new Mesh(CUBE, this.#face), new LineSegments(EDGES, this.#edge)]) {
        shape.position.fromArray(cuboid);
        shape.scale.fromArray(cuboid, 3);
        this.add(Object.assign(shape, { renderOrder: OVER_THE_LOAD }));
      }
    }
  }
}

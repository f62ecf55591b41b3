// See-through cuboids over the load: the piece in hand, and the boxes at fault.
// Each is [x, y, z, length, width, height].
import { BoxGeometry, EdgesGeometry, Group, LineBasicMaterial, LineSegments } from "viewer/vendor/three.js";
import { Mesh, MeshBasicMaterial } from "viewer/vendor/three.js";

const CUBE = new BoxGeometry().translate(0.5, 0.5, 0.5);
const EDGES = new EdgesGeometry(CUBE);
const RED = { color: 0xd11a0f, transparent: true, depthTest: false };
const [FACE, EDGE] = [new MeshBasicMaterial({ ...RED, opacity: 0.4 }), new LineBasicMaterial(RED)];
const OVER_THE_LOAD = 10;
const SVG = "http://www.w3.org/2000/svg";
// A corner's number has a bit for each axis on which it is at the far end.
const FACES = ["0132", "4576", "0154", "2376", "0264", "1375"].map((corners) => [...corners]);

export class FaultMarkers extends Group {
  show(cuboids) {
    this.clear();
    for (const cuboid of cuboids) {
      for (const shape of [new Mesh(CUBE, FACE), new LineSegments(EDGES, EDGE)]) {
        shape.position.fromArray(cuboid);
        shape.scale.fromArray(cuboid, 3);
        this.add(Object.assign(shape, { renderOrder: OVER_THE_LOAD }));
      }
    }
  }
}

/** The piece in hand is drawn flat, over the canvas. The load is then not drawn again, however large it is. */
export class PieceInHand {
  #svg = document.createElementNS(SVG, "svg");
  #faces = FACES.map(() => document.createElementNS(SVG, "polygon"));

  constructor({ stage, model }) {
    Object.assign(this, { camera: stage.camera, model });
    this.#svg.setAttribute("viewBox", "-1 -1 2 2");
    this.#svg.setAttribute("preserveAspectRatio", "none");
    stage.labelLayer.after(this.#svg);
  }

  show(cuboid, isSound) {
    const corners = Array.from({ length: 8 }, (_, bits) => {
      const corner = [0, 1, 2].map((axis) => cuboid[axis] + ((bits >> axis) & 1) * cuboid[axis + 3]);
      const { x, y } = this.model.point(corner).project(this.camera);
      return `${x},${-y}`;
    });
    FACES.forEach((face, at) => this.#faces[at].setAttribute("points", face.map((bits) => corners[bits]).join(" ")));
    this.#svg.setAttribute("class", isSound ? "in-hand" : "in-hand faulty");
    if (!this.#svg.firstChild) this.#svg.append(...this.#faces);
  }

  hide() {
    this.#svg.replaceChildren();
  }
}

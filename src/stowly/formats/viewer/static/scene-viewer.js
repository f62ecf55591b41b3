// A furnished scene to look at, with an object in one of its poses, lit anchors and outlined surfaces.
// Showing something never moves the camera: what is left and right in the view is the user's to decide.
import { Box3, BufferGeometry, DirectionalLight, Group, HemisphereLight } from "viewer/vendor/three.js";
import { LineBasicMaterial, LineLoop, Plane, Vector3 } from "viewer/vendor/three.js";
import { element, fill } from "viewer/dom.js";
import { dispose, loadModel, namesOf, underCeiling } from "viewer/models.js";
import { Stage } from "viewer/stage.js";

const OVERVIEW = new Vector3(0.35, 1.5, 1);
const METRES_AROUND = 1;
const ANCHOR_GLOW = 0x14407a;
const ANCHOR_TINT = { r: 0.5, g: 0.7, b: 1 }; // A glow alone does not show on white.
const SURFACE_LINE = 0x00b37e;

/** The names of the nodes that a thing stands for: several taken together are named "A + B". */
export const membersOf = ({ name }) => [name, ...name.split(" + ")];

export class SceneViewer {
  /** Called with the names of what was clicked: the mesh's node, then the nodes above it. */
  onPick = () => {};
  #stage = new Stage({ description: "The scene in 3D.", fieldOfView: 50 });
  #pose = Object.assign(new Group(), { matrixAutoUpdate: false, visible: false });
  #cut = new Plane(new Vector3(0, -1, 0));
  #ceiling = Infinity;
  #room = null;
  #surfaces = null;
  #closeUp = null;

  constructor(root) {
    const lamp = new DirectionalLight(0xffffff, 1.1);
    this.#stage.scene.add(this.#pose, new HemisphereLight(0xffffff, 0x9a948c, 2), lamp);
    this.#stage.beforeDraw = () => {
      const eye = this.#stage.camera.position;
      lamp.position
        .subVectors(eye, this.#stage.controls.target)
        .normalize()
        .add(new Vector3(0.3, 0.6, 0));
      // From above, the ceiling is lifted off.
      this.#cut.constant = eye.y > this.#ceiling ? this.#ceiling : 1e30;
    };
    if (this.#stage.renderer) this.#stage.renderer.localClippingEnabled = true;
    this.#stage.onClick = (raycaster) => {
      const hit =
        this.#room && raycaster.intersectObject(this.#room).find(({ point }) => point.y <= this.#cut.constant);
      if (hit) this.onPick(namesOf(hit.object));
    };
    this.closeUpButton = element("button", { hidden: true, onclick: () => this.lookClosely() }, "Close up");
    const overview = element("button", { onclick: () => this.overview() }, "Whole scene");
    const group = element("div.segments", { role: "group", "aria-label": "Viewpoint" }, overview, this.closeUpButton);
    this.#stage.root.append(element("div.toolbar", {}, group));
    root.classList.add("viewer");
    fill(root, this.#stage.root);
  }

  /** With null, nothing shows. */
  async setScene(bytes) {
    const room = bytes && (await loadModel(bytes));
    dispose(this.#room);
    this.#room = room;
    this.show(null);
    if (!room) return;
    this.#stage.scene.add(room);
    room.traverse(({ isMesh, material }) => isMesh && (material.clippingPlanes = [this.#cut]));
    room.updateMatrixWorld(true);
    this.#ceiling = underCeiling(room);
  }

  async setObject(bytes) {
    const object = await loadModel(bytes);
    dispose(this.#pose.children[0]);
    this.#pose.add(object);
  }

  /** Show a placing result with its best pose, or the bare scene for null. */
  show(result) {
    dispose(this.#surfaces);
    this.#stage.scene.add((this.#surfaces = new Group()));
    const material = new LineBasicMaterial({ color: SURFACE_LINE, depthTest: false });
    for (const ring of result?.surfaces.flatMap(({ rings }) => rings) ?? []) {
      const line = new LineLoop(
        new BufferGeometry().setFromPoints(ring.map((point) => new Vector3(...point))),
        material,
      );
      this.#surfaces.add(Object.assign(line, { renderOrder: 1 }));
    }
    this.#light(result?.anchors.map(({ name }) => name) ?? []);
    this.setPose(result?.placements[0]);
    const view = result && [result.view.eye, result.view.look_at].map((point) => new Vector3(...point));
    this.#offerCloseUp(view && (() => this.#stage.look(...view)));
  }

  setPose(pose) {
    this.#pose.visible = Boolean(pose);
    if (pose) this.#pose.matrix.set(...pose.view_matrix.flat());
    this.#pose.updateMatrixWorld(true);
    const bounds = new Box3().setFromObject(this.#pose);
    const top = bounds.getCenter(new Vector3()).setY(bounds.max.y);
    this.#stage.setLabels(pose ? [{ text: "▼", point: top, className: "above" }] : []);
    this.#stage.redraw();
  }

  /** Light up and number the things that the user is to choose among. */
  pointOut(things) {
    this.#light(things.flatMap(membersOf));
    this.#stage.setLabels(
      things.map(({ centre }, index) => ({
        text: String(index + 1),
        point: new Vector3(...centre),
        className: "choice",
      })),
    );
    const corners = things.flatMap(({ low, high }) => [new Vector3(...low), new Vector3(...high)]);
    const bounds = new Box3().setFromPoints(corners).expandByScalar(METRES_AROUND);
    this.#offerCloseUp(things.length > 0 && (() => this.#stage.frame(bounds, OVERVIEW)));
  }

  /** The user's view, which from now on stays as it is even when the page around it shifts. */
  holdView() {
    const [eye, target] = [this.#stage.camera.position.clone(), this.#stage.controls.target.clone()];
    if (this.#room) this.#stage.look(eye, target);
    return { eye: eye.toArray(), look_at: target.toArray() };
  }

  #light(names) {
    this.#room?.traverse((node) => {
      if (!node.isMesh) return;
      const [{ color, emissive }, isLit] = [node.material, namesOf(node).some((name) => names.includes(name))];
      color.copy((node.userData.color ??= color.clone()));
      if (isLit) color.multiply(ANCHOR_TINT);
      emissive.setHex(isLit ? ANCHOR_GLOW : 0);
    });
    this.#stage.redraw();
  }

  overview() {
    if (this.#room) this.#stage.frame(new Box3().setFromObject(this.#room), OVERVIEW);
  }

  lookClosely() {
    if (this.#closeUp) this.#closeUp();
  }

  #offerCloseUp(look) {
    this.#closeUp = look;
    this.closeUpButton.hidden = !look;
  }
}

// A 3D canvas that orbits by mouse, touch and keyboard, and draws only when something has changed.
import { OrbitControls, PerspectiveCamera, Raycaster, Scene, Vector2, WebGLRenderer } from "viewer/vendor/three.js";
import { aim, frame, project } from "viewer/camera.js";
import { element, fill } from "viewer/dom.js";

const TURN = Math.PI / 18;
const PAN_PIXELS = 30;
const ZOOM = 0.85;
const CLICK_PIXELS = 6;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_HELP = "Arrow keys turn it, with Shift they move it, and plus and minus zoom.";

const isStill = (down, now) => Math.hypot(now.clientX - down.clientX, now.clientY - down.clientY) < CLICK_PIXELS;

/** A renderer, or null in a browser that has no WebGL. */
export function createRenderer(canvas) {
  try {
    return new WebGLRenderer({ canvas, antialias: true, alpha: true });
  } catch {
    return null;
  }
}

export class Stage {
  scene = new Scene();
  /** Called with a Raycaster and the pointer's place in the stage, or with null when the pointer leaves. */
  onHover = () => {};
  onClick = () => {};
  /** Called with a Raycaster on a press. It may take the pointer from the camera: { move(raycaster), drop, cancel }. */
  onGrab = () => null;
  beforeDraw = () => {};
  #labels = [];
  #waiting = false;
  #reframe = null;
  #drawnSize = null;

  constructor({ description, fieldOfView }) {
    const label = `${description} ${KEY_HELP}`;
    this.canvas = element("canvas", { tabIndex: 0, role: "application", "aria-label": label });
    this.labelLayer = element("div.labels", { "aria-hidden": true });
    this.root = element("div.stage", {}, this.canvas, this.labelLayer);
    this.camera = new PerspectiveCamera(fieldOfView);
    this.renderer = createRenderer(this.canvas);
    if (!this.renderer) this.root.append(element("p.notice", {}, "This browser cannot draw in 3D: WebGL is off."));
    this.controls = new OrbitControls(this.camera, this.canvas);
    this.controls.addEventListener("change", () => this.redraw());
    this.controls.addEventListener("start", () => (this.#reframe = null));
    this.canvas.addEventListener("keydown", (event) => this.#onKey(event));
    this.canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.#listenToPointer();
    this.root.addEventListener("pointerdown", (event) => this.#offerGrab(event), { capture: true });
    new ResizeObserver(() => this.#sizeOnPage !== this.#drawnSize && this.redraw()).observe(this.root);
  }

  /** Show all of `bounds` from `direction`, and keep doing so through resizes until the user takes over. */
  frame(bounds, direction) {
    this.#reframe = () => this.#orbitAround(frame(this.camera, bounds, direction));
    this.#reframe();
  }

  look(eye, target) {
    this.#reframe = null;
    aim(this.camera, eye, target);
    this.#orbitAround(target);
  }

  /** Words that stay at points of the scene: [{ text, point, className }]. */
  setLabels(labels) {
    this.#labels = labels.map(({ text, point, ...look }) => ({ point, node: element("span", look, text) }));
    fill(
      this.labelLayer,
      this.#labels.map(({ node }) => node),
    );
  }

  redraw() {
    if (this.#waiting) return;
    this.#waiting = true;
    requestAnimationFrame(() => {
      if (!this.root.clientWidth)
        this.#drawnSize = null; // Hidden: it is drawn when it shows again.
      else this.#draw();
      this.#waiting = false;
    });
  }

  #draw() {
    if (this.#measure()) this.#reframe?.();
    this.beforeDraw();
    this.renderer?.render(this.scene, this.camera);
    for (const { point, node } of this.#labels) {
      const place = project(this.camera, point);
      node.hidden = !place;
      if (place) Object.assign(node.style, { left: `${100 * place[0]}%`, top: `${100 * place[1]}%` });
    }
    const { calls = 0, triangles = 0 } = this.renderer?.info.render ?? {};
    Object.assign(this.root.dataset, { calls, triangles });
  }

  #orbitAround(target) {
    this.controls.target.copy(target);
    this.controls.update();
    this.redraw();
  }

  get #sizeOnPage() {
    return `${this.root.clientWidth} ${this.root.clientHeight} ${devicePixelRatio}`;
  }

  /** Match the canvas to its place on the page. True if that has changed. */
  #measure() {
    const { clientWidth: width, clientHeight: height } = this.root;
    if (this.#sizeOnPage === this.#drawnSize) return false;
    this.#drawnSize = this.#sizeOnPage;
    this.renderer?.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    return true;
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) {
      this.controls.pan(-PAN_PIXELS * arrow[0], -PAN_PIXELS * arrow[1]);
    } else if (arrow) {
      this.controls.rotateLeft(TURN * arrow[0]);
      this.controls.rotateUp(TURN * arrow[1]);
    } else if (["+", "=", "-"].includes(event.key)) {
      this.controls.dollyIn(event.key === "-" ? 1 / ZOOM : ZOOM);
    } else {
      return;
    }
    this.#reframe = null;
    event.preventDefault();
  }

  #listenToPointer() {
    let down = null;
    this.canvas.addEventListener("pointerdown", (event) => (down = event));
    this.canvas.addEventListener("pointerup", (event) => {
      if (down && isStill(down, event) && event.isPrimary && event.button === 0) this.onClick(this.#ray(event));
      down = null;
    });
    this.canvas.addEventListener("pointermove", (event) =>
      this.onHover(event.buttons ? null : this.#ray(event), [event.offsetX, event.offsetY]),
    );
    this.canvas.addEventListener("pointerleave", () => this.onHover(null));
  }

  #offerGrab(down) {
    const grip = down.target === this.canvas && down.isPrimary && down.button === 0 && this.onGrab(this.#ray(down));
    if (!grip) return;
    const listening = new AbortController();
    const on = (type, listener) => this.canvas.addEventListener(type, listener, { signal: listening.signal });
    const release = (then) => {
      listening.abort();
      this.controls.enabled = true;
      this.root.classList.remove("carrying");
      then();
    };
    this.controls.enabled = false;
    this.canvas.setPointerCapture(down.pointerId);
    on("pointermove", (event) => {
      if (!isStill(down, event)) this.root.classList.add("carrying");
      if (event.isPrimary && this.root.classList.contains("carrying")) grip.move(this.#ray(event));
    });
    on("pointerup", () => release(grip.drop));
    on("pointercancel", () => release(grip.cancel));
    on("keydown", ({ key }) => key === "Escape" && release(grip.cancel));
  }

  #ray({ offsetX, offsetY }) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const raycaster = new Raycaster();
    raycaster.setFromCamera(new Vector2((2 * offsetX) / width - 1, 1 - (2 * offsetY) / height), this.camera);
    return raycaster;
  }
}

// The pictures in the loading instructions, drawn as they scroll into sight or when the page is printed.
import { PerspectiveCamera, Scene } from "viewer/vendor/three.js";
import { frame, project } from "viewer/camera.js";
import { element, fill } from "viewer/dom.js";
import { LoadModel } from "viewer/load-model.js";
import { createRenderer } from "viewer/stage.js";

const [WIDTH, HEIGHT] = [560, 480];
const LOADED_OPACITY = 0.62;
const FROM_THE_DOOR = [1, 0.5, 0.5];
const FACING_THE_WALL = [1, 0.22, 0.3];
const FROM_ABOVE = [1, 0.6, 0.95];
const WHOLE_LOAD = [0.95, 1.15, 0.72];

/** Fill each of `figures`, whose data attributes name a container and, for a step's picture, its steps. */
export function drawStepPictures(view, figures) {
  const waiting = new Set(figures);
  let studio;
  const draw = (figure) => {
    if (!waiting.delete(figure)) return;
    studio ??= new Studio();
    fill(figure, studio.picture(view, figure.dataset));
  };
  const observer = new IntersectionObserver((seen) =>
    seen.forEach(({ target, isIntersecting }) => isIntersecting && draw(target)),
  );
  figures.forEach((figure) => observer.observe(figure));
  addEventListener("beforeprint", () => figures.forEach(draw));
}

export class Studio {
  model = new LoadModel(LOADED_OPACITY);
  scene = new Scene().add(this.model);
  camera = new PerspectiveCamera(18, WIDTH / HEIGHT);
  renderer = createRenderer(element("canvas"));

  constructor() {
    this.renderer?.setSize(WIDTH, HEIGHT, false);
  }

  /** A canvas of `count` steps from `first`, or of the whole load; `bare` leaves out the words. Null without WebGL. */
  picture(view, { container: index, first = 0, count = 0, bare = false }) {
    if (!this.renderer) return null;
    const container = view.containers[index];
    const steps = container.steps.slice(+first, +first + +count);
    this.model.setContainer(container, view.items);
    if (steps.length) this.#showSteps(container, steps[0].start, steps.at(-1).stop);
    else this.#showAll();
    const isDue = ({ box }) => steps.length > 0 && steps[0].start <= box && box < steps.at(-1).stop;
    const securing = this.model.outline(container.securing.filter(isDue));
    this.renderer.render(this.scene, this.camera);
    const canvas = element("canvas", { width: WIDTH, height: HEIGHT, "aria-hidden": true });
    const pen = canvas.getContext("2d");
    pen.drawImage(this.renderer.domElement, 0, 0);
    for (const { text, point } of bare || (steps.length && container.walls) ? [] : this.model.landmarks()) this.#write(pen, text, point, "#4a5766", "#fff");
    for (const { text, point } of securing) this.#write(pen, text, point, "#b23c00", "#fff");
    if (steps.length > 1) steps.forEach((step, offset) => this.#number(pen, step, +first + offset + 1));
    return canvas;
  }

  #showAll() {
    this.model.paint({});
    frame(this.camera, this.model.bounds(), this.model.point(WHOLE_LOAD));
  }

  #showSteps({ size, door, walls }, start, stop) {
    this.model.paint({ count: stop, isLit: (box) => box >= start });
    // Of a long container, only the stretch where the work is.
    const [low, high] = this.model.around(start, stop);
    const margin = walls ? 0 : size[1];
    const [from, to] = [Math.max(0, low[0] - 0.6 * margin), Math.min(size[0], high[0] + 0.4 * margin)];
    const stretch =
      walls || size[0] > 2 * size[1] ? this.model.bounds([from, 0, 0], [to, size[1], size[2]]) : this.model.bounds();
    frame(this.camera, stretch, this.model.point(walls ? FACING_THE_WALL : door ? FROM_THE_DOOR : FROM_ABOVE));
  }

  #number(pen, step, count) {
    const [low, high] = this.model.around(step.start, step.stop);
    const face = [high[0], (low[1] + high[1]) / 2, (low[2] + high[2]) / 2];
    this.#write(pen, String(count), this.model.point(face), "#fff", "#1d2733");
  }

  #write(pen, text, point, ink, halo) {
    const place = project(this.camera, point);
    if (!place) return;
    const style = { font: "600 21px sans-serif", textAlign: "center", textBaseline: "middle", lineJoin: "round" };
    Object.assign(pen, style, { fillStyle: ink, strokeStyle: halo, lineWidth: 6 });
    pen.strokeText(text, place[0] * WIDTH, place[1] * HEIGHT);
    pen.fillText(text, place[0] * WIDTH, place[1] * HEIGHT);
  }
}

// The diffusion model at work: one sample played from noise, through its denoising, to its projection.
import { byId } from "viewer/dom.js";
import { LoadModel } from "viewer/load-model.js";
import { Stage } from "viewer/stage.js";

const FRAMES_A_SECOND = 6;
const PROJECTING = 6; // Frames.
const UNKNOWN = "#b8c0ca";
const FROM = [0.95, 1.15, 0.72];

const between = (from, to, share) => from.map((value, axis) => value + share * (to[axis] - value));
const hasPlace = ([x]) => x >= 0;

export class FilmDialog {
  #stage = null;
  #model = new LoadModel();
  #film = null;
  #playing = null;

  constructor(work) {
    byId("watch").onclick = () => {
      const film = work.attachment(work.present.film);
      const colours = new Map(work.result.view.items.map(({ name, colour }) => [name, colour]));
      this.#open({ ...film, items: film.names.map((name) => ({ colour: colours.get(name) ?? UNKNOWN })) });
    };
    byId("film-position").oninput = () => ((this.#playing = null), this.#show());
    byId("film-play").onclick = () => this.#play();
    byId("film").onclose = () => (this.#playing = null);
  }

  #open(film) {
    byId("film").showModal();
    if (!this.#stage) {
      this.#stage = new Stage({ description: "The model's sample in 3D.", fieldOfView: 24 });
      this.#stage.scene.add(this.#model);
      byId("film-stage").append(this.#stage.root);
    }
    this.#film = film;
    byId("film-position").max = film.takes.reduce((sum, { guesses }) => sum + guesses.length - 1 + PROJECTING, 0);
    this.#play();
    const margin = (share) => film.size.map((edge) => share * edge);
    this.#stage.frame(this.#model.bounds(margin(-0.1), margin(1.1)), this.#model.point(FROM));
  }

  #play() {
    const began = (this.#playing = performance.now());
    const next = () => {
      if (this.#playing !== began) return;
      const position = ((performance.now() - began) / 1000) * FRAMES_A_SECOND;
      byId("film-position").value = position;
      this.#show();
      if (position < byId("film-position").max) requestAnimationFrame(next);
    };
    next();
  }

  #show() {
    const { size, takes, items } = this.#film;
    const lengthOf = ({ guesses }) => guesses.length - 1 + PROJECTING;
    let [index, frame] = [0, byId("film-position").valueAsNumber];
    while (index < takes.length - 1 && frame > lengthOf(takes[index])) frame -= lengthOf(takes[index++]);
    const { guesses, projected } = takes[index];
    const [steps, step] = [guesses.length - 1, Math.floor(frame)];
    const share = Math.min(1, (frame - steps) / (PROJECTING - 2));
    const cornerOf = (unit) => {
      if (step < steps) return between(guesses[step][unit], guesses[step + 1][unit], frame - step);
      return hasPlace(projected[unit]) ? between(guesses[steps][unit], projected[unit], share) : null;
    };
    const unitsOf = (take, corner) =>
      take.items
        .map((kind, unit) => ({ kind, corner: corner(unit), edges: take.sizes[unit] }))
        .filter((one) => one.corner);
    const built = takes
      .slice(0, index)
      .flatMap((take) => unitsOf(take, (unit) => hasPlace(take.projected[unit]) && take.projected[unit]));
    const units = [...built, ...unitsOf(takes[index], cornerOf)];
    const boxes = units.flatMap(({ corner, edges }) => [...corner, ...edges]);
    this.#model.setContainer({ size, deck: null, obstacles: [], kinds: units.map(({ kind }) => kind), boxes }, items);
    this.#model.paint({ isLit: (box) => box >= built.length || (share === 1 && index === takes.length - 1) });
    this.#stage.redraw();
    const part = takes.length > 1 ? `Part ${index + 1} of ${takes.length}. ` : "";
    byId("film-caption").textContent =
      step < steps
        ? `${part}Denoising, step ${step + 1} of ${steps}: the model moves every block at once.`
        : `${part}Projection: each block goes to the nearest place where it can stand. One that finds none waits.`;
  }
}

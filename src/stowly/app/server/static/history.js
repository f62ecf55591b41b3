// The one owner of a document. Every change makes a new document, so undoing is going back to an earlier one.

export class History {
  /** Called after every change. */
  onChange = () => {};
  mostSteps = 30;

  constructor({ past = [], present, future = [] }) {
    Object.assign(this, { past, present, future });
  }

  /** Replace some fields, as one step to undo. */
  change(fields) {
    this.#become([...this.past, this.present].slice(-this.mostSteps), { ...this.present, ...fields }, []);
  }

  /** The same within the current step, for typing. */
  amend(fields) {
    this.#become(this.past, { ...this.present, ...fields }, this.future);
  }

  undo() {
    if (this.past.length) this.#become(this.past.slice(0, -1), this.past.at(-1), [this.present, ...this.future]);
  }

  redo() {
    if (this.future.length) this.#become([...this.past, this.present], this.future[0], this.future.slice(1));
  }

  #become(past, present, future) {
    Object.assign(this, { past, present, future });
    this.onChange();
  }
}

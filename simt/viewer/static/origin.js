// Where the chosen cell's or thread's value came from, as a tree that opens as far back as one likes.

const OPEN_DEPTH = 2;

const NO_WRITER = {
  initial: "as it was when the launch began",
  unwritten: "nothing has written it",
  unrecorded: "no recorded thread has written it, and its first value was not kept",
  foreign: "written by a block that was not recorded",
};

class Origin {
  constructor(viewer, view) {
    Object.assign(this, { viewer, view, run: view.run });
  }

  draw() {
    const { selection } = this.view;
    const close = button("✕", () => this.viewer.clearChoices(), { class: "close", title: "Back to the step (Esc)" });
    return html(
      "div",
      { class: "origin" },
      close,
      selection.array ? this.aboutCell(selection) : this.aboutThread(selection.lane),
    );
  }

  aboutCell({ array, cell }) {
    const { lane, step } = this.view;
    const load = step.effects.findLast((effect) => effect.array === array && effect.cells.includes(cell));
    const place =
      load?.action === "load"
        ? this.run.placesIn(load, this.view.block).find((at) => load.cells[at] === cell)
        : undefined;
    const isSeen = place !== undefined && array.space !== "local";
    const content = isSeen ? this.run.memory.loaded(load, place) : this.run.memory.content(array, cell, lane, step.end);
    return [html("h3", {}, `Where ${cellText(array, cell)} came from`), this.node(this.cell(array, cell, content), 0)];
  }

  aboutThread(lane) {
    const { run, view } = this;
    const thread = run.threadOf(lane);
    const shown = shownValue(view);
    const held = run.latest(shown.effects, lane, view.step);
    const chip = (variable) => {
      const own = variable.owner === view.step.source.function && run.latest(variable.assignments, lane, view.step);
      const attributes = { class: "variable", "aria-pressed": `${variable === shown.variable}` };
      return (
        own &&
        button(
          `${variable.name} = ${valuesText(own.effect, [own.place])}`,
          () => this.viewer.change({ variable }),
          attributes,
        )
      );
    };
    return [
      html("h3", {}, `Thread ${numbered(thread, run.geometry.block)}`),
      html(
        "p",
        { class: "aside" },
        `Warp ${run.warpOf(lane)}, lane ${thread % WARP}: ${standText(view.stands[thread], run)}.`,
      ),
      held && this.node(this.value(held), 0),
      html("p", {}, [...run.variables.values()].map(chip)),
    ];
  }

  // A link of the chain has a `claim`, perhaps the effect and place that `made` it, and a function that lists its `parents`.
  value({ effect, place }) {
    const { run } = this;
    if (effect.action === "load") return this.cell(effect.array, effect.cells[place], run.memory.loaded(effect, place));
    const text = (values) => (effect.undefined?.[place] ? "undefined" : exact(values[place], values.dtype));
    const link = { made: { effect, place }, parents: () => this.inputs(effect, place) };
    if (effect.action === "assign")
      return { ...link, claim: `${effect.name} = ${text(effect.values)}`, verb: "set by" };
    if (effect.action === "vote") return { ...link, claim: `${effect.name} gave ${text(effect.values)}`, verb: "in" };
    if (effect.action === "shuffle") {
      return {
        ...link,
        claim: text(effect.values),
        verb: `shuffled from thread ${run.threadOf(effect.senders[place])} to`,
      };
    }
    const content = {
      state: "written",
      value: effect.undefined?.[place] ? undefined : effect.values[place],
      write: { effect, place },
    };
    const after = this.cell(effect.array, effect.cells[place], content);
    return effect.found ? { ...after, claim: `${after.claim}, and the atomic returned ${text(effect.found)}` } : after;
  }

  inputs(effect, place) {
    return this.run.inputsOf(effect, place).map((input) => this.value(input));
  }

  cell(array, cell, { state, value, write }) {
    const unknown = { retyped: " was written as another type", unrecorded: "" }[state] ?? " is undefined";
    const claim = cellText(array, cell) + (value === undefined ? unknown : ` = ${exact(value, array.dtype)}`);
    if (!write) return { claim, note: NO_WRITER[state] };
    const { effect, place } = write;
    if (effect.action === "store")
      return { claim, made: write, verb: "written by", parents: () => this.inputs(effect, place) };
    const owner = (at) => (array.space === "shared" ? this.run.blockOf(effect.lanes[at]) : 0);
    const turns = range(effect.lanes.length).filter(
      (at) => effect.cells[at] === effect.cells[place] && owner(at) === owner(place),
    );
    const before = () =>
      this.cell(array, cell, this.run.memory.content(array, cell, effect.lanes[place], effect.number));
    const verb =
      turns.length > 1 ? `updated atomically by ${turns.length} threads, among them` : "updated atomically by";
    return {
      claim,
      made: write,
      verb,
      parents: () => [before(), ...turns.slice(0, WARP).flatMap((at) => this.inputs(effect, at))],
    };
  }

  node({ claim, note, made, verb, parents }, depth) {
    const summary = [
      html("code", { class: "claim" }, claim),
      " ",
      made ? this.author(made, verb) : html("span", { class: "aside" }, note),
    ];
    if (made && depth === 0)
      summary.push(html("code", { class: "quote" }, `${made.effect.line} | ${made.effect.code}`));
    const earlier = parents?.() ?? [];
    if (!earlier.length) return html("div", { class: "leaf" }, summary);
    const details = html("details", { open: depth < OPEN_DEPTH && "" }, html("summary", {}, summary));
    const fill = () =>
      details.open &&
      details.children.length === 1 &&
      details.append(...earlier.map((each) => this.node(each, depth + 1)));
    details.addEventListener("toggle", fill);
    fill();
    return details;
  }

  author({ effect, place }, verb) {
    const { run, viewer } = this;
    const lane = effect.lanes[place];
    const block = run.blockOf(lane) === this.view.block ? "" : ` of block ${run.blockOf(lane)}`;
    const go = () => viewer.visit(effect.step.number, lane, { selection: { lane }, variable: effect.variable ?? null });
    const step = button(`step ${effect.step.number}`, go, {
      class: "link",
      title: `Line ${effect.line}: ${effect.code}`,
    });
    return html("span", { class: "aside" }, `${verb} thread ${run.threadOf(lane)}${block}, `, step);
  }
}

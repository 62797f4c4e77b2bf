// The path of the chosen value in words: a flat list of its steps, from the inputs to the results.

const NO_WRITER = {
  initial: "as it was when the launch began",
  unwritten: "never written before this",
  unrecorded: "no recorded thread has written it, and its first value was not kept",
  foreign: "written by a block that was not recorded",
};
const MAKERS = { assign: "set by", load: "read by", store: "written by", atomic: "updated atomically by", vote: "in" };

class Origin {
  // `chosen` is the cell or the lane that was clicked, and `path` is null if it has no value.
  constructor(viewer, view, chosen, path) {
    Object.assign(this, { viewer, view, path, run: view.run, rows: new Map() });
    const close = button("✕", () => viewer.clearChoices(), { class: "close", title: "Back to the step (Esc)" });
    const [title, ...about] = chosen.array ? this.aboutCell(chosen) : this.aboutThread(chosen.lane);
    this.heading = html("h3", {}, close, title);
    this.element = html("div", { class: "origin" }, this.heading, about, path && this.list());
  }

  aboutCell({ array, cell }) {
    const { run, view, viewer } = this;
    const name = cellText(array, cell);
    const place = run.mismatch?.array === array ? placeOf(run.mismatch.cells, cell) : -1;
    const { recorded, unseen } = run.memory.writeCounts(array, cell, view.lane);
    const next = run.memory.nextWrite(array, cell, view.lane, view.step.end);
    const follow = () => (viewer.visitNode(next), viewer.follow({ array, cell }));
    const times = `${run.complete ? "" : "at least "}${counted(recorded + unseen, "time")}`;
    return [
      place >= 0 ? html("span", { class: "wrong" }, wrongText(run.mismatch, place)) : `The path of ${name}`,
      unseen > 0 &&
        html(
          "p",
          { class: "aside" },
          `The launch writes it ${times}, ${unseen.toLocaleString("en")} of them in blocks that were not recorded.`,
        ),
      next && html("p", { class: "aside" }, "It gets its next value at ", stepLink(next.effect, follow), "."),
    ];
  }

  aboutThread(lane) {
    const { run, view, viewer } = this;
    const thread = run.threadOf(lane);
    const chip = (variable) => {
      const own = variable.owner === view.step.source.function && run.latest(variable.assignments, lane, view.step);
      const follow = () => viewer.follow({ lane }, { variable, focus: null });
      const attributes = { class: "variable", "aria-pressed": `${variable === this.path?.start.effect.variable}` };
      return own && button(`${variable.name} = ${heldText(own, brief, 10)}`, follow, attributes);
    };
    const place = run.taught.warps ? `warp ${run.warpOf(lane)}, lane ${thread % WARP}, ` : "";
    const stand = ` ${place}at step ${view.step.number}: ${standText(view.stands[thread], run)}`;
    return [
      [`Thread ${numbered(thread, run.geometry.block)}`, html("span", { class: "aside" }, stand)],
      html("p", {}, [...run.variables.values()].map(chip)),
    ];
  }

  // A load has a row only where the path ends with it. Otherwise the row of what it made says enough.
  list() {
    const { start, sources, byEffect, edges } = this.path;
    const passedOn = new Set(edges.map(([parent]) => parent.effect));
    const effects = [...byEffect.keys()].filter(
      (each) => each.action !== "load" || each === start.effect || !passedOn.has(each),
    );
    const alike = Map.groupBy(sources, ({ array, content }) => `${array.name} ${content.state}`);
    for (const nodes of alike.values()) this.rows.set(nodes.includes(start) ? start : nodes, this.sourceRow(nodes));
    for (const effect of effects.sort((a, b) => a.number - b.number)) this.rows.set(effect, this.effectRow(effect));
    this.rows.get(start.effect ?? start).classList.add("start");
    const isUsed = edges.some(([parent]) => this.path.keyOf(parent) === this.path.keyOf(start));
    const end = !isUsed && html("p", { class: "aside" }, "No later recorded step makes a value from it.");
    return [html("ol", { class: "path" }, [...this.rows.values()]), end];
  }

  sourceRow(nodes) {
    const { run } = this;
    const { array, content } = nodes.sort((a, b) => a.cell - b.cell)[0];
    const known = nodes.map((node) => node.content.value).filter((value) => value !== undefined);
    const values = known.length === nodes.length && Object.assign(known, { dtype: array.dtype });
    const claim = cellsText(
      array,
      nodes.map(({ cell }) => cell),
    );
    const isUnsure =
      content.state === "initial" && array.space === "global" && !array.unseen && run.blocks.length < run.blockCount;
    const note = NO_WRITER[content.state] + (isUnsure ? ", unless a block that was not recorded wrote it" : "");
    const when = html("span", { class: "aside" }, content.state === "foreign" ? "" : "start");
    return pathRow(when, values ? `${claim} = ${valuesText(values, null, range(nodes.length))}` : claim, note);
  }

  effectRow(effect) {
    const { run, view, path } = this;
    const places = path.byEffect.get(effect).sort((a, b) => a - b);
    const who = (lanes) =>
      lanesText(
        run,
        distinct(places.map((at) => lanes[at])).sort((a, b) => a - b),
        view.block,
      );
    // Where lanes share a cell, its value is given once.
    const named = effect.array ? [...new Map(places.map((at) => [effect.cells[at], at])).values()] : places;
    const values = valuesText(effect.values, effect.undefined, named);
    const name = effect.array
      ? cellsText(
          effect.array,
          named.map((at) => effect.cells[at]),
        )
      : effect.name;
    const place =
      effect === path.start.effect
        ? path.start.place
        : (places.find((at) => run.blockOf(effect.lanes[at]) === view.block) ?? places[0]);
    const link = stepLink(effect, () => this.viewer.visitNode({ effect, place }));
    if (effect.senders) return pathRow(link, values, `shuffled from ${who(effect.senders)} to ${who(effect.lanes)}`);
    const isShared =
      effect.action === "atomic" &&
      places.some((at) => run.memory.writeCounts(effect.array, effect.cells[at], effect.lanes[at]).unseen);
    const others = isShared ? ", besides blocks that were not recorded" : "";
    return pathRow(link, `${name} = ${values}`, `${MAKERS[effect.action]} ${who(effect.lanes)}${others}`);
  }

  // Marks the rows of a step, and scrolls to them; or at first, to the row of the chosen value.
  update({ step }) {
    const isNew = !this.step;
    if (step === this.step || !this.path) return;
    this.step = step;
    for (const [effect, row] of this.rows) row.classList.toggle("current", effect.step === step);
    const row = this.element.querySelector(isNew ? ".start" : ".current");
    const box = this.element.parentNode;
    if (isNew) box.scrollTop = 0;
    if (row) reveal(box, row.offsetTop - this.heading.offsetHeight, row.offsetTop + row.offsetHeight + 20);
  }
}

function pathRow(when, claim, note) {
  return html(
    "li",
    {},
    when,
    html("span", {}, html("code", { class: "claim" }, claim), " ", html("span", { class: "aside" }, note)),
  );
}

function stepLink(effect, onclick) {
  return button(`step ${effect.step.number}`, onclick, { class: "link", title: `Line ${effect.line}: ${effect.code}` });
}

function wrongText({ array, cells, values, expected, undefined: poisoned }, place) {
  const got = poisoned?.[place] ? "never gets a value" : `ends as ${exact(values[place], values.dtype)}`;
  return `${cellText(array, cells[place])} should be ${exact(expected[place], expected.dtype)}, but ${got}`;
}

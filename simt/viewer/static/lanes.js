// The block as rows of 32 lanes, each showing its state and one value. In a large block only one warp is drawn tall.

const THIN_WARP = 7;
const SHUFFLE_ROOM = 72;

// What the lanes show: the chosen variable, or else whatever best explains this step.
function shownValue({ run, step, block, variable }) {
  const of = (chosen) => ({ label: chosen.name, effects: chosen.assignments, variable: chosen });
  if (variable) return of(variable);
  const own = step.effects.filter((effect) => effect.values && effect.action !== "wait" && run.involves(effect, block));
  const isLocal = (effect) => effect.function === step.source.function;
  const firstAssigned = own.find(isLocal);
  const last = own.findLast((effect) => effect.action === "store" || effect.action === "atomic");
  if (firstAssigned && !last) return of(firstAssigned.variable);
  const moved = last ?? own.findLast((effect) => effect.action !== "assign");
  if (moved) {
    const first = own.find((effect) => effect.action === moved.action);
    const verb =
      { store: "value written to", atomic: "new value of the cell of", load: "value read from" }[first.action] ??
      "result of";
    return { label: `${verb} ${first.name}`, effects: [first] };
  }
  const code = step.source.lines[step.line - step.source.first_line];
  const known = [...run.variables.values()].filter(
    (each) => each.owner === step.source.function && each.assignments[0].number < step.end,
  );
  const named = known.filter((each) => mentions(code, each.name));
  const chosen = named.sort((a, b) => code.indexOf(a.name.split("[")[0]) - code.indexOf(b.name.split("[")[0]))[0];
  return chosen ? of(chosen) : { label: "", effects: [] };
}

class LanePanel {
  constructor(view, size, y) {
    Object.assign(this, { view, size, y, shown: shownValue(view) });
    const { run } = view;
    this.hasShuffles = run.effects.some((effect) => effect.senders);
    this.waits = run.effects.filter((effect) => effect.action === "wait");
    this.tops = [];
    let bottom = y + TITLE_HEIGHT;
    for (const warp of range(run.warps)) {
      if (warp === view.warp && this.hasShuffles) bottom += SHUFFLE_ROOM;
      this.tops.push(bottom);
      bottom += this.heightOf(warp);
    }
    this.height = bottom - y;
  }

  heightOf(warp) {
    const { run, allWarps } = this.view;
    return run.warps <= 4 || allWarps || warp === this.view.warp ? this.size.height + 4 : THIN_WARP;
  }

  corner(lane) {
    const thread = this.view.run.threadOf(lane);
    return { x: MARGIN + (thread % WARP) * this.size.width, y: this.tops[Math.floor(thread / WARP)] };
  }

  draw(viewer) {
    const { run, block, allWarps } = this.view;
    const number = (lane) =>
      svg(
        "text",
        { class: "axis index", x: MARGIN + (lane + 0.5) * this.size.width, y: this.y + TITLE_HEIGHT - 3 },
        `${lane}`,
      );
    const heading = [
      `Threads of block ${block}`,
      this.shown.label && [", showing ", svg("tspan", { class: "name" }, this.shown.label)],
    ];
    const toggle = {
      class: "action end",
      x: WIDTH - 10,
      y: this.y + 11,
      onclick: () => viewer.change({ allWarps: !allWarps }),
    };
    return svg(
      "g",
      { class: "lanes" },
      svg("text", { class: "heading", x: MARGIN, y: this.y + 11 }, heading),
      run.warps > 4 &&
        svg("text", toggle, allWarps ? "show one warp's values" : `show the values of all ${run.warps} warps`),
      svg("text", { class: "axis end", x: MARGIN - 5, y: this.y + TITLE_HEIGHT - 3 }, "lane"),
      range(Math.min(WARP, run.threads)).map(number),
      svg("g", {}, this.offers()),
      range(run.warps).map((warp) => this.warp(viewer, warp)),
    );
  }

  warp(viewer, warp) {
    const { run, block } = this.view;
    const size = { ...this.size, height: this.heightOf(warp) };
    const isTall = size.height > THIN_WARP;
    const label = {
      class: classes("axis end", warp === this.view.warp && "name"),
      x: MARGIN - 5,
      y: this.tops[warp] + size.height / 2 + 3,
    };
    const lanes = range(Math.min(WARP, run.threads - warp * WARP), block * run.threads + warp * WARP);
    const isLabelled = isTall || (warp % 4 === 3 && Math.abs(warp - this.view.warp) > 1);
    return svg(
      "g",
      {
        class: "warp",
        "data-warp": warp,
        onclick: ({ target }) => target.closest(".lane") || viewer.change({ pinnedWarp: warp, selection: null }),
      },
      svg("text", label, isLabelled && `warp ${warp}`),
      isTall ? lanes.map((lane) => this.lane(viewer, lane, size)) : this.strips(lanes, warp),
    );
  }

  // In a thin warp, neighbours in the same state are one strip.
  strips(lanes, warp) {
    const { run, stands, culprits } = this.view;
    const look = (lane) => classes(stands[run.threadOf(lane)].state, culprits.includes(lane) && "guilty");
    const starts = lanes.filter((lane, at) => at === 0 || look(lane) !== look(lane - 1));
    return starts.map((start, at) => {
      const threads = range((starts[at + 1] ?? lanes.at(-1) + 1) - start, run.threadOf(start));
      const size = { width: threads.length * this.size.width, height: THIN_WARP };
      const title = `warp ${warp}, ${threadsText(threads)}: ${stands[threads[0]].state}. Click to see its values.`;
      return valueBox({ ...this.corner(start), size, title, attributes: { class: `strip ${look(start)}` } });
    });
  }

  lane(viewer, lane, size) {
    const { run, step, stands, selection, culprits } = this.view;
    const { state, at } = stands[run.threadOf(lane)];
    const held = state !== "exited" && run.latest(this.shown.effects, lane, step);
    const value = (format) => heldText(held, format, size.letters);
    const place = at ? ` at line ${at.line}` : "";
    return valueBox({
      ...this.corner(lane),
      size,
      text: held ? value(brief) : state === "exited" && "×",
      title: `thread ${numbered(run.threadOf(lane), run.geometry.block)}: ${state}${place}${held ? `\n${this.shown.label} = ${value(exact)}` : ""}`,
      attributes: {
        class: classes("lane", state, selection?.lane === lane && "selected", culprits.includes(lane) && "guilty"),
        "data-thread": run.threadOf(lane),
        onpointerenter: () => viewer.stage.pointOut(lane),
        onpointerleave: () => viewer.stage.pointOut(null),
        onclick: () => viewer.chooseThread(run.threadOf(lane)),
      },
    });
  }

  // The chosen warp's part of this step's shuffles.
  shuffled() {
    const { run, step, block, warp } = this.view;
    const effects = step.effects.filter((effect) => effect.senders);
    return effects.flatMap((effect) => run.placesInWarp(effect, block, warp).map((place) => ({ effect, place })));
  }

  offerCorner(sender) {
    const { run, block, warp } = this.view;
    return {
      x: MARGIN + (sender - block * run.threads - warp * WARP) * this.size.width,
      y: this.tops[warp] - SHUFFLE_ROOM + 3,
    };
  }

  // Above the warp, the values that its lanes brought to the shuffle.
  offers() {
    if (!this.hasShuffles) return null;
    const { run, warp } = this.view;
    const y = this.tops[warp] - SHUFFLE_ROOM + 17;
    const sent = new Map();
    for (const { effect, place } of this.shuffled()) {
      const waits = this.waits.filter((wait) => wait.name === effect.name && wait.number < effect.number);
      sent.set(effect.lanes[place], run.latest(waits, effect.lanes[place], effect.step));
      if (effect.undefined?.[place]) sent.set(effect.senders[place], sent.get(effect.senders[place]));
      else sent.set(effect.senders[place], { effect, place });
    }
    const offer = ([lane, held]) => {
      const value = (format) => (held ? heldText(held, format, this.size.letters) : "?");
      const title = held ? `sends ${value(exact)}` : "This lane takes no part.";
      return valueBox({
        ...this.offerCorner(lane),
        size: this.size,
        text: value(brief),
        title,
        attributes: { class: "offer" },
      });
    };
    if (!sent.size) return svg("text", { class: "axis", x: MARGIN + 2, y: y + 18 }, "no shuffle in this step");
    return [svg("text", { class: "axis end", x: MARGIN - 5, y }, "sends"), [...sent].map(offer)];
  }
}

// The block as warps of 32 lanes, each showing its state and one value. In a large block most warps are drawn thin.

const SHUFFLE_ROOM = 40; // For the arrows between what lanes send and what they get.
const TALL_ROWS = 4; // If all warps take no more than this, none is thin.
const RIVAL_ROOM = 14;

// What the lanes show: the effect that a link led to, the chosen variable, or else whatever best explains this step.
function shownValue({ run, step, block, variable, focus }) {
  const of = (chosen) => ({ label: chosen.name, effects: chosen.assignments });
  const verbs = { store: "value written to", atomic: "cell, after all turns, of", load: "value read from" };
  const only = (effect) => ({
    label: effect.variable ? effect.name : `${verbs[effect.action] ?? "result of"} ${effect.name}`,
    effects: [effect],
  });
  if (focus) return only(focus);
  if (variable) return of(variable);
  const own = step.effects.filter((effect) => effect.values && effect.action !== "wait" && run.involves(effect, block));
  const assigned = own.find((effect) => effect.function === step.source.function);
  const stored = own.find((effect) => effect.action === "store");
  if (assigned && !stored) return of(assigned.variable);
  const last = own.findLast((effect) => effect.action !== "assign");
  if (last) return only(stored ?? own.find((effect) => effect.action === last.action));
  const code = step.source.lines[step.line - step.source.first_line];
  const known = [...run.variables.values()].filter(
    (each) => each.owner === step.source.function && each.assignments[0].number < step.end,
  );
  const named = known.filter((each) => mentions(code, each.name));
  const chosen = named.sort((a, b) => code.indexOf(a.name.split("[")[0]) - code.indexOf(b.name.split("[")[0]))[0];
  return chosen ? of(chosen) : { label: "", effects: [] };
}

// Its own measures are from its top. `y` is set when the stage is arranged.
class LanePanel {
  constructor(view, size) {
    const { run } = view;
    Object.assign(this, { view, size, shown: shownValue(view), hasShuffles: run.has("shuffle"), tops: [] });
    this.waits = run.effects.filter((effect) => effect.action === "wait");
    this.rowsEach = Math.ceil(Math.min(WARP, run.threads) / size.across);
    this.isCrowded = run.warps * this.rowsEach > TALL_ROWS;
    let bottom = TITLE_HEIGHT;
    for (const warp of range(run.warps)) {
      if (warp === view.warp && this.hasShuffles) bottom += this.rowsEach * size.height + SHUFFLE_ROOM;
      this.tops.push(bottom);
      bottom += this.heightOf(warp);
    }
    this.height = bottom + (run.findings.some(({ kind }) => kind === "race") ? RIVAL_ROOM : 0);
  }

  isTall(warp) {
    const { run, allWarps, culprits } = this.view;
    return !this.isCrowded || allWarps || warp === this.view.warp || culprits.some((lane) => run.warpOf(lane) === warp);
  }

  heightOf(warp) {
    const { run } = this.view;
    const rows = Math.ceil(Math.min(WARP, run.threads - warp * WARP) / this.size.across);
    return this.isTall(warp) ? rows * this.size.height + 2 : clamp(Math.floor(64 / run.warps), 3, 7);
  }

  corner(lane) {
    const { width, height, across } = this.size;
    const thread = this.view.run.threadOf(lane);
    const top = this.y + this.tops[Math.floor(thread / WARP)];
    return { x: MARGIN + (thread % across) * width, y: top + Math.floor((thread % WARP) / across) * height };
  }

  draw(viewer) {
    const { run, block, allWarps } = this.view;
    const { size, y } = this;
    const number = (lane) =>
      svg("text", { class: "axis index", x: MARGIN + (lane + 0.5) * size.width, y: y + TITLE_HEIGHT - 2 }, `${lane}`);
    const heading = [
      `Threads of block ${block}`,
      this.shown.label && [", showing ", svg("tspan", { class: "name" }, this.shown.label)],
    ];
    const toggle = {
      class: "action end",
      x: MARGIN + size.across * size.width,
      y: y + 12,
      ...pressable(viewer, () => viewer.change({ allWarps: !allWarps })),
    };
    return svg(
      "g",
      { class: "lanes" },
      svg("text", { class: "heading", x: MARGIN, y: y + 12 }, heading),
      this.isCrowded && svg("text", toggle, allWarps ? "show fewer" : `show all ${run.threads} threads`),
      svg("text", { class: "axis end", x: MARGIN - 4, y: y + TITLE_HEIGHT - 2 }, run.taught.warps ? "lane" : "thread"),
      svg("g", {}, range(Math.min(size.across, run.threads)).map(number)),
      svg("g", {}, this.offers()),
      range(run.warps).map((warp) => this.warp(viewer, warp)),
    );
  }

  warp(viewer, warp) {
    const { run, block } = this.view;
    const lanes = range(Math.min(WARP, run.threads - warp * WARP), block * run.threads + warp * WARP);
    const onclick = ({ target }) =>
      target.closest(".lane") || viewer.change({ pinnedWarp: warp, selection: null, cursor: null });
    const label = (lane) => {
      const thread = run.threadOf(lane);
      const text = !run.taught.warps ? `${thread}` : thread % WARP ? `+${thread % WARP}` : `warp ${warp}`;
      const style = classes("axis end", warp === this.view.warp && "name");
      return svg("text", { class: style, x: MARGIN - 4, y: this.corner(lane).y + 14 }, text);
    };
    const rowStarts = lanes.filter((lane) => run.threadOf(lane) % this.size.across === 0);
    return svg(
      "g",
      { class: "warp", "data-warp": warp, onclick },
      this.isTall(warp)
        ? [rowStarts.map(label), lanes.map((lane) => this.lane(viewer, lane))]
        : this.strips(lanes, warp),
    );
  }

  // In a thin warp, neighbours that look alike are one strip.
  strips(lanes, warp) {
    const { run } = this.view;
    const width = (this.size.width * this.size.across) / WARP;
    const starts = lanes.filter((lane, at) => at === 0 || this.look(lane) !== this.look(lane - 1));
    return starts.map((start, at) => {
      const threads = range((starts[at + 1] ?? lanes.at(-1) + 1) - start, run.threadOf(start));
      return valueBox({
        x: MARGIN + (threads[0] % WARP) * width,
        y: this.y + this.tops[warp],
        size: { width: threads.length * width, height: this.heightOf(warp) },
        title: `${threadsText(threads)}. Click to see the values.`,
        attributes: { class: `strip ${this.look(start)}` },
      });
    });
  }

  look(lane) {
    const { run, stands, outcomes, culprits, path } = this.view;
    return classes(
      stands[run.threadOf(lane)].state,
      outcomes.get(run.threadOf(lane))?.takes === false && "declines",
      path?.lanes.has(lane) && "on-path",
      culprits.includes(lane) && "guilty",
    );
  }

  held(lane) {
    const { run, step, stands } = this.view;
    return stands[run.threadOf(lane)].state !== "exited" && run.latest(this.shown.effects, lane, step);
  }

  lane(viewer, lane) {
    const { run, stands, selection, cursor, path, warp } = this.view;
    const thread = run.threadOf(lane);
    const held = this.held(lane);
    const value = (format) => heldText(held, format, this.size.letters);
    const stand = `thread ${numbered(thread, run.geometry.block)}: ${standText(stands[thread], run)}`;
    const isTabStop = run.warpOf(cursor?.lane) === warp ? thread === run.threadOf(cursor.lane) : thread === warp * WARP;
    const neighbour = (move) => thread + move >= 0 && thread + move < run.threads && { lane: lane + move };
    return valueBox({
      ...this.corner(lane),
      size: this.size,
      text: held ? value(brief) : stands[thread].state === "exited" && "×",
      title: held ? `${stand}\n${this.shown.label} = ${value(exact)}` : stand,
      attributes: {
        class: classes(
          "lane",
          this.look(lane),
          held && path?.has(held) && "holding",
          selection?.lane === lane && !selection.array && "selected",
        ),
        "data-thread": thread,
        onpointerenter: () => viewer.stage.pointOut(lane),
        onpointerleave: () => viewer.stage.pointOut(null),
        ...gridItem(viewer, { lane }, isTabStop, this.size.across, neighbour),
      },
    });
  }

  // The chosen warp's part of this step's shuffles.
  shuffled() {
    const { run, step, block, warp } = this.view;
    const effects = step.effects.filter((effect) => effect.senders);
    return effects.flatMap((effect) => run.placesInWarp(effect, block, warp).map((place) => ({ effect, place })));
  }

  // A sender may be a lane that a short last warp does not have.
  offerCorner(sender) {
    const { run, block, warp } = this.view;
    const { width, height, across } = this.size;
    const lane = sender - block * run.threads - warp * WARP;
    const top = this.y + this.tops[warp] - SHUFFLE_ROOM - this.rowsEach * height;
    return { x: MARGIN + (lane % across) * width, y: top + Math.floor(lane / across) * height + 2 };
  }

  // Above the warp, the values that its lanes brought to the shuffle.
  offers() {
    if (!this.hasShuffles) return null;
    const { run, block, warp } = this.view;
    const y = this.offerCorner(block * run.threads + warp * WARP).y + 14;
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
    if (!sent.size) return svg("text", { class: "axis", x: MARGIN + 2, y: y + 16 }, "no shuffle in this step");
    return [svg("text", { class: "axis end", x: MARGIN - 4, y }, "sends"), [...sent].map(offer)];
  }
}

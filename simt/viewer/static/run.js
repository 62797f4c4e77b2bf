// One recorded launch, and the questions that the panels ask of it. A lane is a thread's number in the whole grid.

const COLUMNS = [
  ...["lanes", "values", "undefined", "inputs", "cells", "found", "senders", "price", "taken", "expected"],
  ...["landed", "holders"],
  ...["kept", "initial", "final", "final_undefined", "unseen", "unseen_from", "unseen_until"],
];

class Run {
  constructor(record, data) {
    const decoded = (owner) => {
      const names = COLUMNS.filter((name) => name in owner);
      const column = (number) => (data.columns[number].decoded ??= decodeColumn(data.columns[number]));
      return { ...owner, ...Object.fromEntries(names.map((name) => [name, column(owner[name])])) };
    };
    Object.assign(this, record);
    this.taught = data.taught;
    this.threads = record.geometry.block.reduce((a, b) => a * b);
    this.ranks = record.geometry.cluster.reduce((a, b) => a * b);
    this.warps = Math.ceil(this.threads / WARP);
    this.arrays = record.arrays.map((array) => new ArrayView(decoded(array), record.spelling.between_indices));
    this.effects = [];
    this.variables = new Map();
    this.networks = new Map(); // By block, once they are asked for.
    this.threadLists = new Map(); // Most steps share their column of lanes with others.
    this.steps = record.steps.map((each, number) => {
      const step = { ...decoded(each), number, source: data.sources[each.source] };
      step.effects = each.effects.map((effect) => this.addEffect(decoded(effect), step, data.sources));
      for (const effect of step.effects) effect.fragments &&= effect.fragments.map(decoded);
      step.end = this.effects.length;
      return step;
    });
    this.findings = record.findings.map((finding) => ({
      ...finding,
      sites: finding.sites.map((site) => ({ ...site, source: data.sources[site.span[0]], line: site.span[1] })),
    }));
    this.sources = [...new Set([data.sources[record.kernel], ...this.steps.map((step) => step.source)])];
    this.memory = new Memory(this);
    this.blockCount = record.geometry.grid.reduce((a, b) => a * b);
    if (data.mismatch && record === data.launches[data.opening])
      this.mismatch = { ...decoded(data.mismatch), array: this.arrays[data.mismatch.array] };
  }

  // Words from the simulator, without any that have not been taught.
  plain(text) {
    return this.taught.warps
      ? text
      : text.replace(/ \(warp \d+, lane \d+\)/g, "").replaceAll("a warp at", "32 threads at");
  }

  has(action) {
    return this.effects.some((effect) => effect.action === action);
  }

  addEffect(effect, step, sources) {
    const source = sources[effect.span[0]];
    const line = effect.span[1];
    Object.assign(effect, { number: this.effects.length, step, source, line, array: this.arrays[effect.array] });
    effect.code = source.lines[line - source.first_line].trim();
    effect.array?.accesses.push(effect);
    if (effect.texts) {
      const texts = Array.from(effect.values, (place) => effect.texts[place]);
      effect.values = Object.assign(texts, { dtype: "pointer" });
    }
    if (effect.action === "assign") {
      const key = `${effect.function}.${effect.name}`;
      effect.variable = entry(this.variables, key, () => ({
        key,
        name: effect.name,
        owner: effect.function,
        assignments: [],
      }));
      effect.variable.assignments.push(effect);
    }
    this.effects.push(effect);
    return effect;
  }

  blockOf(lane) {
    return Math.floor(lane / this.threads);
  }

  threadOf(lane) {
    return lane % this.threads;
  }

  warpOf(lane) {
    return Math.floor(this.threadOf(lane) / WARP);
  }

  // The places of a block's lanes in a step or an effect.
  placesIn(holder, block) {
    return placesBetween(holder.lanes, block * this.threads, this.threads);
  }

  placesInWarp(holder, block, warp) {
    return placesBetween(holder.lanes, block * this.threads + warp * WARP, Math.min(WARP, this.threads - warp * WARP));
  }

  threadsIn(holder, block) {
    const byBlock = entry(this.threadLists, holder.lanes, () => new Map());
    return entry(byBlock, block, () => this.placesIn(holder, block).map((place) => this.threadOf(holder.lanes[place])));
  }

  involves(holder, block) {
    return this.blockOf(holder.lanes[lowerBound(holder.lanes, block * this.threads)]) === block;
  }

  releasesBarrier(step, block) {
    return step.effects.some(
      (each) => each.action === "resume" && each.name === "barrier" && this.involves(each, block),
    );
  }

  // For each thread of a block, its state during a step, and the source and line at which it stands.
  standing(step, block) {
    const stands = new Array(this.threads).fill(null);
    const set = (holder, stand) => this.threadsIn(holder, block).forEach((thread) => (stands[thread] = stand));
    // Lanes that pass a barrier in this very step are shown waiting, or nobody would ever be seen at one in lockstep.
    const exchanges = step.effects.filter((effect) => effect.action === "shuffle" || effect.action === "vote");
    const counts = (effect) =>
      effect.step !== step || effect.action === "wait" || exchanges.some(({ name }) => name === effect.name);
    for (const effect of this.effects.slice(0, step.end).filter(counts)) {
      if (effect.action === "wait") set(effect, { state: "waiting", at: effect });
      if (effect.action === "resume") set(effect, null);
      if (effect.action === "exit") set(effect, { state: "exited" });
    }
    for (const thread of this.threadsIn(step, block)) stands[thread] ??= { state: "active", at: step };
    const coming = this.coming(step, block);
    return stands.map((stand, thread) => stand ?? coming[thread]);
  }

  // For each thread of a block, what comes after a step. One with no line left to run has finished.
  coming(step, block) {
    const stands = new Array(this.threads).fill(null);
    const seen = new Set();
    for (const later of this.steps.slice(step.number + 1)) {
      if (seen.has(later.lanes)) continue;
      if (!stands.includes(null)) break;
      seen.add(later.lanes);
      for (const thread of this.threadsIn(later, block)) stands[thread] ??= { state: "diverged", at: later };
    }
    for (const exit of this.effects.filter((effect) => effect.action === "exit"))
      for (const thread of this.threadsIn(exit, block)) stands[thread] ??= { state: "exited" };
    return stands.map((stand) => stand ?? { state: "diverged" });
  }

  // The last of some effects that a lane took part in, up to the end of a step.
  latest(effects, lane, step) {
    for (let index = effects.length - 1; index >= 0; index--) {
      const place = effects[index].number < step.end ? placeOf(effects[index].lanes, lane) : -1;
      if (place >= 0) return { effect: effects[index], place };
    }
    return null;
  }

  // The effects from which a lane's value was made, and the lane in which they happened.
  // One value can have several names. A name that the line does not use gives way to what it was copied from.
  inputsOf(effect, place) {
    const lane = (effect.senders ?? effect.lanes)[place];
    const found = new Set();
    const pending = [...this.input_sets[effect.inputs?.[place] ?? 0]];
    for (const number of pending) {
      const input = this.effects[number];
      const isUsed = () => input.function === effect.source.function && mentions(effect.code, input.name);
      if (input.is_copy && !isUsed()) pending.push(...this.input_sets[input.inputs[placeOf(input.lanes, lane)]]);
      else found.add(input);
    }
    const held = [...found].map((input) => ({ effect: input, place: placeOf(input.lanes, lane) }));
    return held.filter((input) => input.place >= 0);
  }

  // The findings' sites that happened in a step.
  sitesAt(step) {
    return this.findings.flatMap((finding) =>
      finding.sites.filter((site) => site.step === step.number).map((site) => ({ finding, site })),
    );
  }

  // The loads and stores that a race is about, of those that were recorded.
  accessesOf(finding) {
    if (finding.kind !== "race") return [];
    return finding.sites.flatMap((site) => {
      const verb = site.label.match(/^(?:starts a copy )?(\w+)/)[1];
      const action = { reads: "load", from: "load", writes: "store", to: "store" }[verb] ?? "atomic";
      const isIt = (each) =>
        each.action === action && String(each.span) === String(site.span) && placeOf(each.lanes, site.lane) >= 0;
      const isAtCell = ({ array, cells, lanes }) =>
        String(array.index(cells[placeOf(lanes, site.lane)])) === String(finding.index);
      const candidates = this.steps[site.step]?.effects.filter(isIt) ?? [];
      const effect = candidates.find(isAtCell) ?? candidates[0];
      return effect ? [{ effect, place: placeOf(effect.lanes, site.lane) }] : [];
    });
  }

  // The cells that a finding is about. For a bad index that is the nearest cell, with the index that lies `outside`.
  cellsOf(finding) {
    if (finding.kind === "race")
      return this.accessesOf(finding).map(({ effect, place }) => ({ array: effect.array, cell: effect.cells[place] }));
    const array = this.arrays.find((each) => each.name === finding.array);
    if (!array?.size || !finding.index) return [];
    if (finding.kind === "out-of-bounds") {
      const isWhole = finding.index.length === array.shape.length && array.cellAt(finding.index) < 0;
      const cell = isWhole ? array.cellNear(finding.index) : finding.index.some((at) => at < 0) ? 0 : array.size - 1;
      return [{ array, cell, outside: finding.index, site: finding.sites[0] }];
    }
    const cell = array.cellAt(finding.index.map((at, axis) => (at < 0 ? at + array.shape[axis] : at)));
    return cell >= 0 ? [{ array, cell }] : [];
  }

  // The cell that ends wrong, or whose end depends on the order of the threads.
  get disputed() {
    if (this.mismatch) return { array: this.mismatch.array, cell: this.mismatch.cells[0] };
    const array = this.arrays.find((each) => each.name === this.differs?.[0]);
    return array && { array, cell: array.cellNear(this.differs[1]) };
  }

  // Whether the run's trouble is in this array.
  questions(array) {
    return array === this.disputed?.array || this.findings.some((each) => each.is_fault && each.array === array.name);
  }
}

// A value's path: all that it was made from, and all that was made from it.
//
// A node is what one lane got from one effect, { effect, place }, or else a cell's content that no recorded write
// gave, { array, cell, lane, content }. An atomic's node is that lane's turn at the cell.

class Path {
  constructor(run, start) {
    Object.assign(this, { run, start, nodes: new Map(), edges: [], cells: new Set(), lanes: new Set() });
    this.byEffect = new Map(); // The places of each effect that are on the path.
    this.byArray = new Map(); // The nodes that are in each array, as { cell, lane, step }.
    this.sources = []; // The nodes with no effect.
    this.add(start);
    const backwards = [start];
    for (const node of backwards) {
      for (const parent of parentsOf(run, node)) {
        if (this.add(parent)) backwards.push(parent);
        this.edges.push([parent, node]);
      }
    }
    this.spread();
  }

  // Inputs are earlier than what they make, so one pass over the later effects finds all that the value reaches.
  spread() {
    const { run, start } = this;
    const reached = new Set([this.keyOf(start)]);
    const effects = new Set([start.effect?.number]);
    const buffers = new Set([(start.effect ?? start).array?.buffer]);
    const mayUse = (effect) =>
      effect.action === "load" || effect.action === "atomic"
        ? buffers.has(effect.array.buffer) || usesAny(run, effect, effects)
        : usesAny(run, effect, effects);
    for (const effect of run.effects.slice(start.effect?.number ?? 0)) {
      if (!effect.values || !mayUse(effect)) continue;
      if (effect.action === "atomic") effects.add(effect.number); // It may return the value, whichever lane gave it.
      for (const place of range(effect.lanes.length)) {
        const node = { effect, place };
        const parents = parentsOf(run, node).filter((parent) => reached.has(this.keyOf(parent)));
        if (!parents.length) continue;
        this.add(node);
        this.edges.push(...parents.map((parent) => [parent, node]));
        reached.add(momentOf(node));
        effects.add(effect.number);
        if (effect.array) buffers.add(effect.array.buffer);
      }
    }
  }

  keyOf(node) {
    if (node.effect) return momentOf(node);
    const { array, cell, lane, content } = node;
    return `${this.run.memory.keyOf(array, cell, lane)} ${content.state === "foreign" && content.value}`;
  }

  has(node) {
    return this.nodes.has(this.keyOf(node));
  }

  // Says whether the node is new.
  add(node) {
    if (this.has(node)) return false;
    this.nodes.set(this.keyOf(node), node);
    const { effect, place } = node;
    const { array, cell, lane } = effect ? { ...effect, cell: effect.cells?.[place], lane: effect.lanes[place] } : node;
    if (effect) {
      entry(this.byEffect, effect, () => []).push(place);
      this.lanes.add(lane);
    } else this.sources.push(node);
    if (array) {
      this.cells.add(this.run.memory.keyOf(array, cell, lane));
      entry(this.byArray, array, () => []).push({ cell, lane, step: effect?.step });
    }
    return true;
  }
}

function usesAny(run, effect, numbers) {
  effect.uses ??= distinct(distinct(effect.inputs ?? []).flatMap((set) => run.input_sets[set]));
  return effect.uses.some((number) => numbers.has(number));
}

// The node that a cell's content stands for.
function holder(array, cell, lane, content) {
  return content.write ?? { array, cell, lane, content };
}

function parentsOf(run, node) {
  const { effect, place } = node;
  if (!effect) return [];
  if (effect.action === "load") return [foundBy(run, node)];
  const inputs = run
    .inputsOf(effect, place)
    .map((input) => (input.effect.action === "atomic" ? foundBy(run, input) : input));
  return effect.action === "atomic" ? [foundBy(run, node), ...inputs] : inputs;
}

// What was in the cell when a load or an atomic came to it.
function foundBy(run, node) {
  const { effect, place } = node;
  const where = [effect.array, effect.cells[place], effect.lanes[place]];
  const content = effect.action === "load" ? run.memory.loaded(node) : run.memory.content(...where, momentOf(node));
  return holder(...where, content);
}

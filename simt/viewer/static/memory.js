// The arrays of a run, and what any cell held at any moment. Writes are filed by address, so aliases agree.

class ArrayView {
  constructor(record, between) {
    Object.assign(this, record, { between });
    this.size = this.shape.reduce((a, b) => a * b, 1);
    this.accesses = [];
  }

  // Some indices or extents as the kernel's language writes them.
  subscript(indices) {
    return `[${indices.join(this.between)}]`;
  }

  index(cell) {
    const index = [];
    for (let axis = this.shape.length - 1; axis >= 0; axis--) {
      index[axis] = cell % this.shape[axis];
      cell = Math.floor(cell / this.shape[axis]);
    }
    return index;
  }

  cellAt(index) {
    const inside = index.length === this.shape.length && index.every((at, axis) => at >= 0 && at < this.shape[axis]);
    return inside ? index.reduce((cell, at, axis) => cell * this.shape[axis] + at, 0) : -1;
  }

  // The cell that is closest to an index, which may lie outside the array or name only some axes.
  cellNear(index) {
    return this.cellAt(this.shape.map((extent, axis) => clamp(index[axis] ?? 0, 0, extent - 1)));
  }

  address(cell) {
    if (this.shape.length === 1) return this.offset + cell * this.strides[0];
    return this.index(cell).reduce((sum, at, axis) => sum + at * this.strides[axis], this.offset);
  }

  // How many cells there are, up to the last one that the run touches.
  get used() {
    this.last ??= this.accesses.reduce((last, { cells }) => cells.reduce((a, b) => Math.max(a, b), last), -1);
    return this.last + 1;
  }

  get isWritten() {
    return this.accesses.some((effect) => effect.action !== "load");
  }
}

// A number that orders what lanes do: by effect, and within one by place, which is how atomics take their turns.
const PLACES = 2 ** 16;

function momentOf({ effect, place }) {
  return effect.number + place / PLACES;
}

class Memory {
  constructor(run) {
    this.run = run;
    this.copies = []; // For each buffer and owner, the moments of the writes to each granule of it.
    this.granule = new Map(); // For each buffer, the width of its narrowest element.
    for (const { buffer, itemsize } of run.arrays)
      this.granule.set(buffer, Math.min(itemsize, this.granule.get(buffer) ?? itemsize));
    for (const effect of run.effects) {
      if (effect.action !== "store" && effect.action !== "atomic") continue;
      effect.lanes.forEach((lane, place) => {
        for (const writes of this.histories(effect.array, effect.cells[place], lane))
          writes.push(momentOf({ effect, place }));
      });
    }
  }

  // Each block has its own shared memory, and each thread its own local memory. One with a rank is a neighbour's.
  ownerOf(array, lane) {
    if ("rank" in array) return this.run.blockOf(lane) - (this.run.blockOf(lane) % this.run.ranks) + array.rank;
    return array.space === "shared" ? this.run.blockOf(lane) : array.space === "local" ? lane : 0;
  }

  // The same for every name of one piece of memory.
  keyOf(array, cell, lane) {
    return `${array.buffer} ${this.ownerOf(array, lane)} ${array.address(cell)}`;
  }

  histories(array, cell, lane) {
    const copy = ((this.copies[array.buffer] ??= [])[this.ownerOf(array, lane)] ??= new Map());
    const granule = this.granule.get(array.buffer);
    const first = Math.floor(array.address(cell) / granule);
    return range(array.itemsize / granule, first).map((part) => entry(copy, part, () => []));
  }

  writeAt(moment) {
    if (!Number.isFinite(moment)) return null;
    return { effect: this.run.effects[Math.floor(moment)], place: (moment % 1) * PLACES };
  }

  // The last recorded write to a cell, as `lane` sees it, before a moment.
  lastWrite(array, cell, lane, before) {
    const last = (writes) => writes[lowerBound(writes, before) - 1] ?? -Infinity;
    return this.writeAt(Math.max(...this.histories(array, cell, lane).map(last)));
  }

  nextWrite(array, cell, lane, from) {
    const next = (writes) => writes[lowerBound(writes, from)] ?? Infinity;
    return this.writeAt(Math.min(...this.histories(array, cell, lane).map(next)));
  }

  // How often the launch wrote a cell in the recorded blocks, and how often in the others.
  writeCounts(array, cell, lane) {
    const recorded = this.histories(array, cell, lane)[0].length;
    return { recorded, unseen: array.unseen?.[placeOf(array.kept, cell)] ?? 0 };
  }

  // What a cell holds just before a moment: its state, its value if that is known, and the write that gave it.
  // Where blocks that were not recorded write it too, it is "foreign" if one of them wrote last, or "stale" if one may have.
  content(array, cell, lane, before) {
    const recorded = this.recordedContent(array, cell, lane, before);
    const place = array.unseen ? placeOf(array.kept, cell) : -1;
    if (!array.unseen?.[place]) return recorded;
    const isPast = (effects) => effects < before || before >= this.run.effects.length;
    const [from, until] = [array.unseen_from[place], array.unseen_until[place]];
    if (!isPast(from) || recorded.write?.effect.number >= until) return recorded;
    if (!isPast(until)) return recorded.write ? { ...recorded, state: "stale" } : { state: "foreign" };
    const isFinal = array.final && !array.final_undefined?.[place] && !this.nextWrite(array, cell, lane, before);
    return { state: "foreign", value: isFinal ? array.final[place] : undefined };
  }

  // The state is "written", "initial", "unwritten", "undefined", "in-flight", "retyped" or "unrecorded".
  // The first two have a value.
  recordedContent(array, cell, lane, before) {
    const write = this.lastWrite(array, cell, lane, before);
    if (write) {
      const { effect, place } = write;
      if (effect.landed?.[place] >= before) return { state: "in-flight", write };
      if (effect.undefined?.[place]) return { state: "undefined", write };
      if (effect.array.dtype !== array.dtype) return { state: "retyped", write };
      return { state: "written", value: effect.values[place], write };
    }
    if ("rank" in array && !this.run.blocks.includes(this.ownerOf(array, lane))) return { state: "unrecorded" };
    if (!array.kept) return { state: "unwritten" };
    const place = placeOf(array.kept, cell);
    if (place < 0) return { state: "unrecorded" };
    return array.undefined?.[place] ? { state: "unwritten" } : { state: "initial", value: array.initial[place] };
  }

  // What a load found. If no recorded write explains it, a block that was not recorded put it there.
  loaded({ effect, place }) {
    const content = this.content(effect.array, effect.cells[place], effect.lanes[place], effect.number + 0.5);
    const value = effect.values[place];
    if (effect.undefined?.[place] || content.state === "in-flight") return content;
    if (["retyped", "unrecorded"].includes(content.state) || String(content.value) === String(value))
      return { ...content, value };
    return { state: "foreign", value };
  }

  // What a cell holds after a step, or what the step itself found there.
  shown(array, cell, lane, step, touch) {
    if (touch?.load && !touch.store) return this.loaded(touch.load);
    const content = this.content(array, cell, lane, step.end);
    return touch?.store && content.state === "stale" ? { ...content, state: "written" } : content;
  }
}

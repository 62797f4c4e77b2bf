// The arrays of a run, and what any cell held at any moment. Writes are filed by address, so aliases agree.

class ArrayView {
  constructor(record) {
    Object.assign(this, record);
    this.size = this.shape.reduce((a, b) => a * b, 1);
    this.accesses = [];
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

  address(cell) {
    if (this.shape.length === 1) return this.offset + cell * this.strides[0];
    return this.index(cell).reduce((sum, at, axis) => sum + at * this.strides[axis], this.offset);
  }

  get isWritten() {
    return this.accesses.some((effect) => effect.action !== "load");
  }
}

class Memory {
  constructor(run) {
    this.run = run;
    this.copies = []; // For each buffer and owner, the writes to each granule of it.
    this.granule = new Map(); // For each buffer, the width of its narrowest element.
    for (const { buffer, itemsize } of run.arrays)
      this.granule.set(buffer, Math.min(itemsize, this.granule.get(buffer) ?? itemsize));
    for (const effect of run.effects) {
      if (effect.action !== "store" && effect.action !== "atomic") continue;
      effect.lanes.forEach((lane, place) => {
        for (const writes of this.histories(effect.array, effect.cells[place], lane)) {
          writes.effects.push(effect.number);
          writes.places.push(place);
        }
      });
    }
  }

  // Each block has its own shared memory, and each thread its own local memory.
  histories(array, cell, lane) {
    const owner = array.space === "shared" ? this.run.blockOf(lane) : array.space === "local" ? lane : 0;
    const copy = ((this.copies[array.buffer] ??= [])[owner] ??= new Map());
    const granule = this.granule.get(array.buffer);
    const first = Math.floor(array.address(cell) / granule);
    const histories = [];
    for (let part = 0; part < array.itemsize / granule; part++) {
      histories.push(entry(copy, first + part, () => ({ effects: [], places: [] })));
    }
    return histories;
  }

  // The last write to a cell, as `lane` sees it, among the effects numbered below `before`.
  lastWrite(array, cell, lane, before) {
    let last = null;
    for (const { effects, places } of this.histories(array, cell, lane)) {
      const at = lowerBound(effects, before) - 1;
      if (at >= 0 && !(last?.effect.number > effects[at]))
        last = { effect: this.run.effects[effects[at]], place: places[at] };
    }
    return last;
  }

  // The state is "written", "initial", "unwritten", "undefined", "retyped" or "unrecorded". The first two have a value.
  content(array, cell, lane, before) {
    const write = this.lastWrite(array, cell, lane, before);
    if (write) {
      const { effect, place } = write;
      if (effect.undefined?.[place]) return { state: "undefined", write };
      if (effect.array.dtype !== array.dtype) return { state: "retyped", write };
      return { state: "written", value: effect.values[place], write };
    }
    if (!array.kept) return { state: "unwritten" };
    const place = placeOf(array.kept, cell);
    if (place < 0) return { state: "unrecorded" };
    return array.undefined?.[place] ? { state: "unwritten" } : { state: "initial", value: array.initial[place] };
  }

  // What a load found. It has the state "foreign" if only a block that was not recorded can have put it there.
  loaded(load, place) {
    const content = this.content(load.array, load.cells[place], load.lanes[place], load.number);
    const value = load.values[place];
    if (load.undefined?.[place]) return content;
    if (["retyped", "unrecorded"].includes(content.state) || String(content.value) === String(value))
      return { ...content, value };
    return { state: "foreign", value };
  }
}

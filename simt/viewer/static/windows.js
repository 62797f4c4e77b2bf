// Which cells of an array are shown, and where. One that is too large shows the part that the chosen warp is using.

const FEW_ROWS = { flat: 4, table: 8 };
const MOST_ROWS = 64;
const LARGEST_TILE = { flat: 320, table: 34 * 34 }; // A shared array that uses no more cells is shown whole.
const EXPECTED_HEIGHT = 14;
const OUTSIDE_HEIGHT = 26;

class ArrayWindow {
  // With a cell in question, it takes no more than the `room` that the lanes leave.
  constructor(array, view, size, room) {
    const axes = array.shape.filter((extent) => extent > 1);
    Object.assign(this, { array, view, isTable: axes.length > 1, choice: view.arrayChoices.get(array) ?? {} });
    this.marked = view.marked.filter((each) => each.array === array);
    this.mismatch = view.run.mismatch?.array === array ? view.run.mismatch : null;
    this.rowLength = this.isTable ? axes.at(-1) : clamp(array.size, 1, size.across);
    this.rowCount = Math.ceil(array.size / this.rowLength);
    this.isTile = array.space === "shared" && array.used <= LARGEST_TILE[this.isTable ? "table" : "flat"];
    this.size = this.ownSize(size);
    this.pitch = this.size.height + (this.mismatch ? EXPECTED_HEIGHT : 0);
    const overruns = view.run.findings.some((each) => each.kind === "out-of-bounds" && each.array === array.name);
    const trim = TITLE_HEIGHT + (overruns ? OUTSIDE_HEIGHT : 0);
    this.chooseWindow(this.marked.length ? Math.max(2, Math.floor((room - trim) / this.pitch)) : MOST_ROWS);
    const title = LETTER * this.title().length + (this.isPartial ? 120 : 8);
    this.width = MARGIN + Math.max(this.columns.length * this.size.width, title);
    this.height = trim + this.rows.length * this.pitch;
  }

  // A table's cells are narrowed so that two tables fit side by side, or else one whole. A tall tile has low rows.
  ownSize({ width, height, page, least, across }) {
    const fitting = (tables) => Math.min(width, Math.floor((page / tables - MARGIN - 2) / this.rowLength));
    if (this.isTable)
      width =
        [fitting(2), fitting(1)].find((each) => each >= least) ?? (this.isTile ? Math.max(18, fitting(1)) : width);
    if (this.isTile && this.array.used > FEW_ROWS.table * this.rowLength) height = this.rowCount > 18 ? 13 : 15;
    return { ...cellSize(width, height), across: this.isTable ? Math.floor((page - MARGIN) / width) : across };
  }

  title() {
    const { name, space, dtype, shape } = this.array;
    const { run, lane } = this.view;
    const neighbour = "rank" in this.array ? ` of block ${run.memory.ownerOf(this.array, lane)}` : "";
    const owner = space === "local" ? ` of thread ${run.threadOf(lane)}` : neighbour;
    return `${name} ${run.taught.spaces ? `${space} ` : ""}${dtype}${this.array.subscript(shape)}${owner}`;
  }

  // The cells that are pointed at; those on the path; those that the chosen warp touches, now or at the nearest step.
  cellsOfInterest() {
    const { run, block, warp, step, selection, cursor, path } = this.view;
    const { accesses } = this.array;
    const isOwn = (effect) => run.placesInWarp(effect, block, warp).length > 0;
    const nearest = (accesses.findLast((effect) => effect.number < step.end && isOwn(effect)) ?? accesses.find(isOwn))
      ?.step;
    const touched = accesses
      .filter((effect) => effect.step === nearest)
      .flatMap((effect) => run.placesInWarp(effect, block, warp).map((place) => effect.cells[place]));
    const pointed = [cursor, selection, ...this.marked].filter((each) => each?.array === this.array);
    const followed = path?.byArray.get(this.array)?.filter(({ lane }) => this.shows(lane)) ?? [];
    const named = [...pointed, ...followed.filter((each) => each.step === step), ...followed];
    return distinct([...named.map((each) => each.cell), ...touched]);
  }

  // A long array that is no tile gets as many rows as a warp needs at once.
  usualRows() {
    if (this.isTable) return this.isTile ? MOST_ROWS : FEW_ROWS.table;
    if (this.isTile) return Math.max(FEW_ROWS.flat, Math.ceil(this.array.used / this.rowLength));
    const rowsUsed = ({ cells }) => new Set(Array.from(cells.slice(0, WARP), (cell) => Math.floor(cell / WARP))).size;
    if (this.rowCount <= FEW_ROWS.flat) return FEW_ROWS.flat;
    this.array.isScattered ??= this.array.accesses.some((effect) => rowsUsed(effect) > 2);
    return this.array.isScattered || this.rowLength < WARP ? FEW_ROWS.flat : 2;
  }

  chooseWindow(fitting) {
    const { expanded, firstRow, firstColumn } = this.choice;
    const cells = this.cellsOfInterest();
    const few = Math.min(fitting, this.usualRows());
    const rows = firstRow === undefined ? cells.map((cell) => Math.floor(cell / this.rowLength)) : [firstRow];
    const columns = firstColumn === undefined ? cells.map((cell) => cell % this.rowLength) : [firstColumn];
    const { across } = this.size;
    const half = Math.floor((across - MARGIN / this.size.width) / 2);
    const isHalved = this.rowLength > across && !expanded && new Set(columns).size <= half;
    this.rows = windowOver(rows, expanded ? MOST_ROWS : few, this.rowCount);
    this.columns = windowOver(columns, isHalved ? half : across, this.rowLength);
    this.isPartial = this.rowCount > few || this.columns.length < this.rowLength || expanded;
  }

  // The top left corner of a cell, if it is in the window.
  corner(cell) {
    const row = this.rows.indexOf(Math.floor(cell / this.rowLength));
    const column = this.columns.indexOf(cell % this.rowLength);
    if (row < 0 || column < 0 || this.y === undefined) return null;
    return { x: this.x + MARGIN + column * this.size.width, y: this.y + TITLE_HEIGHT + row * this.pitch };
  }

  // A neighbour's array is drawn only for the blocks that use it.
  get isDrawn() {
    const { run, block } = this.view;
    return !("rank" in this.array) || this.array.accesses.some((effect) => run.involves(effect, block));
  }

  // Whether a lane's access is to the copy of the array that is shown.
  shows(lane) {
    const { memory } = this.view.run;
    return memory.ownerOf(this.array, lane) === memory.ownerOf(this.array, this.view.lane);
  }
}

// So many of the numbers below `total`: the wanted ones first, then those of the same page, so that the view keeps still.
function windowOver(wanted, count, total) {
  const chosen = new Set(distinct(wanted).slice(0, count));
  const page = Math.floor((wanted[0] ?? 0) / count) * count;
  for (const number of range(Math.min(count, total), Math.max(0, Math.min(page, total - count)))) {
    if (chosen.size < count) chosen.add(number);
  }
  return [...chosen].sort((a, b) => a - b);
}

// An array as a grid of cells. One that is too large shows the part that the chosen warp is using.

const FEW_ROWS = { flat: 4, table: 8 };
const MOST_ROWS = 64;
const LARGEST_TILE = { flat: 320, table: 34 * 34 }; // A shared array that uses no more cells is shown whole.
const EXPECTED_HEIGHT = 14;
const OUTSIDE_HEIGHT = 26;
const WITHOUT_VALUE = {
  unwritten: ["", "never written"],
  undefined: ["?", "written with an undefined value"],
  retyped: ["…", "written as another type"],
  unrecorded: ["", "its value was not kept"],
  foreign: ["", "written by a block that was not recorded"],
};

class ArrayPanel {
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
    const owner = space === "local" ? ` of thread ${run.threadOf(lane)}` : "";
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
    if (row < 0 || column < 0) return null;
    return { x: this.x + MARGIN + column * this.size.width, y: this.y + TITLE_HEIGHT + row * this.pitch };
  }

  // Whether a lane's access is to the copy of the array that is shown.
  shows(lane) {
    const { memory } = this.view.run;
    return memory.ownerOf(this.array, lane) === memory.ownerOf(this.array, this.view.lane);
  }

  // For each cell, this step's `load` and `store` of it: the chosen warp's, if it has one.
  get touches() {
    if (this.known) return this.known;
    const { run, step, block, warp } = this.view;
    this.known = new Map();
    for (const effect of step.effects.filter((each) => each.array === this.array)) {
      const kind = effect.action === "load" ? "load" : "store";
      for (const place of run.placesIn(effect, block).filter((at) => this.shows(effect.lanes[at]))) {
        const touch = entry(this.known, effect.cells[place], () => ({}));
        const isOurs = run.warpOf(effect.lanes[place]) === warp;
        if (!touch[kind] || isOurs) touch[kind] = { effect, place };
        touch.isOurs ||= isOurs;
      }
    }
    return this.known;
  }

  content(cell) {
    const { run, lane, step } = this.view;
    return run.memory.shown(this.array, cell, lane, step, this.touches.get(cell));
  }

  draw(viewer) {
    const { array, size, x, y } = this;
    const left = x + MARGIN;
    const cells = this.rows
      .flatMap((row) => this.columns.map((column) => row * this.rowLength + column))
      .filter((cell) => cell < array.size);
    const { cursor } = this.view;
    const tabStop = cursor?.array === array && cells.includes(cursor.cell) ? cursor.cell : cells[0];
    const skips = (list, at) => at > 0 && list[at - 1] !== list[at] - 1;
    const rowLabel = (row, at) =>
      svg(
        "text",
        { class: "axis end", x: left - 4, y: y + TITLE_HEIGHT + at * this.pitch + size.height / 2 + 4 },
        `${skips(this.rows, at) ? "⋮" : ""}${this.rowName(row)}`,
      );
    const columnLabel = (column, at) =>
      fittedText(
        `${skips(this.columns, at) ? "…" : ""}${column}`,
        left + (at + 0.5) * size.width,
        y + TITLE_HEIGHT - 2,
        size.width - 2,
        { class: "axis index" },
      );
    return svg(
      "g",
      { class: "array", "data-array": array.name },
      svg(
        "text",
        { class: "heading", x: left, y: y + 12 },
        svg("tspan", { class: "name" }, array.name),
        this.title().slice(array.name.length),
      ),
      svg("g", {}, this.isPartial && this.pager(viewer)),
      svg("g", {}, this.columns.map(columnLabel), (this.rowCount > 1 || this.isTable) && this.rows.map(rowLabel)),
      svg(
        "g",
        {},
        cells.map((cell) => this.cell(viewer, cell, cell === tabStop)),
      ),
      this.mismatch && this.expectations(cells),
      this.marked.filter((each) => each.outside).map((each) => this.overrun(each)),
    );
  }

  rowName(row) {
    if (!this.isTable) return `${row * this.rowLength}`;
    return this.array
      .index(row * this.rowLength)
      .filter((_, axis) => this.array.shape[axis] > 1)
      .slice(0, -1)
      .join(",");
  }

  cell(viewer, cell, isTabStop) {
    const { array, view } = this;
    const { path, lane, run } = view;
    const [content, touch] = [this.content(cell), this.touches.get(cell) ?? {}];
    const isOnPath = path?.cells.has(run.memory.keyOf(array, cell, lane));
    const [sign, words] = content.value === undefined ? (WITHOUT_VALUE[content.state] ?? WITHOUT_VALUE.undefined) : [];
    const doubt = content.state === "stale" ? ", unless a block that was not recorded has since written it" : "";
    const { rowLength } = this;
    return valueBox({
      ...this.corner(cell),
      size: this.size,
      text: sign ?? brief(content.value, array.dtype, this.size.letters),
      title: cellText(array, cell) + (words ? `: ${words}` : ` = ${exact(content.value, array.dtype)}${doubt}`),
      attributes: {
        class: classes(
          "cell",
          content.state,
          touch.load && "loaded",
          touch.store && "stored",
          touch.isOurs && "ours",
          isOnPath && "on-path",
          isOnPath && path.has(holder(array, cell, lane, content)) && "holding",
          view.selection?.array === array && view.selection.cell === cell && "selected",
          this.marked.some((each) => each.cell === cell && !each.outside) && "guilty",
          this.mismatch && placeOf(this.mismatch.cells, cell) >= 0 && "wrong",
        ),
        "data-cell": cell,
        ...gridItem(
          viewer,
          { array, cell },
          isTabStop,
          rowLength,
          (move) => cell + move >= 0 && cell + move < array.size && { array, cell: cell + move },
        ),
      },
    });
  }

  // Under each cell that ends wrong, what it should be.
  expectations(cells) {
    const { size, mismatch } = this;
    const wrong = cells.filter((cell) => placeOf(mismatch.cells, cell) >= 0);
    const baseline = (cell) => this.corner(cell).y + size.height + 10;
    const expected = (cell) => {
      const text = brief(mismatch.expected[placeOf(mismatch.cells, cell)], mismatch.expected.dtype, size.letters);
      const attributes = { class: "expected index", "data-cell": cell };
      return fittedText(text, this.corner(cell).x + size.width / 2, baseline(cell), size.width - 3, attributes);
    };
    const label = (y) => svg("text", { class: "axis wrong end", x: this.x + MARGIN - 2, y }, "expected");
    return [distinct(wrong.map(baseline)).map(label), wrong.map(expected)];
  }

  // A bad index is drawn under the array, by the cell that is nearest to it.
  overrunBox({ cell, outside }) {
    const text = `${this.array.name}${this.array.subscript(outside)} is outside`;
    const width = text.length * LETTER + 12;
    const x = Math.min(this.corner(cell)?.x ?? this.x + MARGIN, this.view.width - width - 2);
    return { x, y: this.y + this.height - OUTSIDE_HEIGHT + 4, size: { width, height: 21 }, text };
  }

  overrun(mark) {
    const title = `The nearest cell is ${cellText(this.array, mark.cell)}.`;
    return valueBox({ ...this.overrunBox(mark), title, attributes: { class: "outside" } });
  }

  pager(viewer) {
    const { rows, columns, choice } = this;
    const turn = (list, total, direction) => clamp(list[0] + direction * list.length, 0, total - 1);
    const pages = [
      rows.length < this.rowCount && ["▲", "Earlier rows", { firstRow: turn(rows, this.rowCount, -1) }],
      rows.length < this.rowCount && ["▼", "Later rows", { firstRow: turn(rows, this.rowCount, 1) }],
      columns.length < this.rowLength && ["◀", "Earlier columns", { firstColumn: turn(columns, this.rowLength, -1) }],
      columns.length < this.rowLength && ["▶", "Later columns", { firstColumn: turn(columns, this.rowLength, 1) }],
      [
        choice.expanded ? "less" : "more",
        `Show ${choice.expanded ? "fewer" : "more"} cells`,
        { expanded: !choice.expanded },
      ],
    ].filter(Boolean);
    const left = this.x + MARGIN + LETTER * this.title().length + 10;
    return pages.map(([text, title, change], at) =>
      svg(
        "text",
        {
          class: "action",
          x: left + 16 * at,
          y: this.y + 12,
          ...pressable(viewer, () => viewer.chooseCells(this.array, change)),
          "aria-label": title,
        },
        text,
        svg("title", {}, title),
      ),
    );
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

// An array as a grid of cells. One that is too large shows the part that the chosen warp is using.

const ROW_LABEL = 36;
const TITLE_HEIGHT = 28;
const FEW_ROWS = { flat: 4, table: 8 };
const MOST_ROWS = 64;
const WITHOUT_VALUE = { unwritten: "", undefined: "?", retyped: "≈", unrecorded: "" };

class ArrayPanel {
  constructor(array, view, size) {
    Object.assign(this, { array, view, size });
    const axes = array.shape.filter((extent) => extent > 1);
    this.isTable = axes.length > 1;
    if (this.isTable) this.size = { ...size, width: size.width - 1 }; // Two of 16 columns then fit side by side.
    this.rowLength = this.isTable ? axes.at(-1) : clamp(array.size, 1, size.across);
    this.rowCount = Math.ceil(array.size / this.rowLength);
    this.choice = view.arrayChoices.get(array) ?? {};
    this.chooseWindow();
    const title = 7 * this.title().length + (this.isPartial ? 110 : 0);
    this.width = ROW_LABEL + Math.max(this.columns.length * this.size.width, title);
    this.height = TITLE_HEIGHT + this.rows.length * size.height;
  }

  title() {
    const { name, space, dtype, shape } = this.array;
    const owner = space === "local" ? ` of thread ${this.view.run.threadOf(this.view.lane)}` : "";
    return `${name} ${space} ${dtype}[${shape.join(", ")}]${owner}`;
  }

  // The cells that the chosen warp touches in this step, or else in the nearest step that touches any.
  cellsOfInterest() {
    const { run, block, warp, step, selection, marked } = this.view;
    const { accesses } = this.array;
    const isOwn = (effect) => run.placesInWarp(effect, block, warp).length > 0;
    const nearest = (accesses.findLast((effect) => effect.number < step.end && isOwn(effect)) ?? accesses.find(isOwn))
      ?.step;
    const cells = accesses
      .filter((effect) => effect.step === nearest)
      .flatMap((effect) => run.placesInWarp(effect, block, warp).map((place) => effect.cells[place]));
    return [...[selection, ...marked].filter((each) => each?.array === this.array).map((each) => each.cell), ...cells];
  }

  // A long array gets as many rows as a warp needs at once.
  flatRows() {
    const rowsUsed = ({ cells }) =>
      new Set(Array.from(cells.slice(0, WARP), (cell) => Math.floor(cell / this.rowLength))).size;
    if (this.rowCount <= FEW_ROWS.flat) return FEW_ROWS.flat;
    this.array.isScattered ??= this.array.accesses.some((effect) => rowsUsed(effect) > 2);
    return this.array.isScattered ? FEW_ROWS.flat : 2;
  }

  chooseWindow() {
    const cells = this.cellsOfInterest();
    const few = this.isTable ? FEW_ROWS.table : this.flatRows();
    const count = this.choice.expanded ? MOST_ROWS : few;
    const wanted =
      this.choice.firstRow === undefined
        ? cells.map((cell) => Math.floor(cell / this.rowLength))
        : [this.choice.firstRow];
    const across = this.rowLength > this.size.across && !this.choice.expanded ? this.size.across / 2 : this.size.across;
    const columns =
      this.choice.firstColumn === undefined ? cells.map((cell) => cell % this.rowLength) : [this.choice.firstColumn];
    this.rows = windowOver(wanted, count, this.rowCount);
    this.columns = windowOver(columns, new Set(columns).size > across ? this.size.across : across, this.rowLength);
    this.isPartial = this.rowCount > few || this.columns.length < this.rowLength || this.choice.expanded;
  }

  // The top left corner of a cell, if it is in the window.
  corner(cell) {
    const row = this.rows.indexOf(Math.floor(cell / this.rowLength));
    const column = this.columns.indexOf(cell % this.rowLength);
    if (row < 0 || column < 0) return null;
    return { x: this.x + ROW_LABEL + column * this.size.width, y: this.y + TITLE_HEIGHT + row * this.size.height };
  }

  // Whether a lane's access is to the copy of the array that is shown.
  shows(lane) {
    const { run, block } = this.view;
    return { local: lane === this.view.lane, shared: run.blockOf(lane) === block }[this.array.space] ?? true;
  }

  touches() {
    const touches = new Map();
    for (const effect of this.view.step.effects.filter((each) => each.array === this.array)) {
      for (const place of this.view.run
        .placesIn(effect, this.view.block)
        .filter((at) => this.shows(effect.lanes[at]))) {
        const [touch, kind] = [
          entry(touches, effect.cells[place], () => ({})),
          effect.action === "load" ? "load" : "store",
        ];
        if (!touch[kind] || this.view.run.warpOf(effect.lanes[place]) === this.view.warp)
          touch[kind] = { effect, place };
      }
    }
    return touches;
  }

  draw(viewer) {
    const { array, size, x, y } = this;
    const touches = this.touches();
    const left = x + ROW_LABEL;
    const cells = this.rows.flatMap((row) => this.columns.map((column) => row * this.rowLength + column));
    const skips = (list, at) => at > 0 && list[at - 1] !== list[at] - 1;
    const rowLabel = (row, at) =>
      svg(
        "text",
        { class: "axis end", x: left - 4, y: y + TITLE_HEIGHT + (at + 0.7) * size.height },
        `${skips(this.rows, at) ? "⋮" : ""}${this.rowName(row)}`,
      );
    const columnLabel = (column, at) =>
      svg(
        "text",
        { class: "axis index", x: left + (at + 0.5) * size.width, y: y + TITLE_HEIGHT - 3 },
        `${skips(this.columns, at) ? "…" : ""}${column}`,
      );
    return svg(
      "g",
      { class: "array", "data-array": array.name },
      svg(
        "text",
        { class: "heading", x: left, y: y + 11 },
        svg("tspan", { class: "name" }, array.name),
        this.title().slice(array.name.length),
      ),
      this.isPartial && this.pager(viewer),
      this.columns.map(columnLabel),
      (this.rowCount > 1 || this.isTable) && this.rows.map(rowLabel),
      cells.filter((cell) => cell < array.size).map((cell) => this.cell(viewer, cell, touches.get(cell) ?? {})),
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

  cell(viewer, cell, touch) {
    const { array, view } = this;
    const { memory } = view.run;
    const justLoaded = touch.load && !touch.store;
    const content = justLoaded
      ? memory.loaded(touch.load.effect, touch.load.place)
      : memory.content(array, cell, view.lane, view.step.end);
    const is = (each) => each?.array === array && each.cell === cell;
    const isOurs = Object.values(touch).some(({ effect, place }) => view.run.warpOf(effect.lanes[place]) === view.warp);
    const hasValue = content.value !== undefined;
    return valueBox({
      ...this.corner(cell),
      size: this.size,
      text: hasValue ? brief(content.value, array.dtype, this.size.letters) : WITHOUT_VALUE[content.state],
      title: `${cellText(array, cell)}${hasValue ? ` = ${exact(content.value, array.dtype)}` : `: ${content.state}`}`,
      attributes: {
        class: classes(
          "cell",
          content.state,
          touch.load && "loaded",
          touch.store && "stored",
          isOurs && "ours",
          is(view.selection) && "selected",
          view.marked.some(is) && "guilty",
        ),
        "data-cell": cell,
        onclick: () => viewer.change({ selection: { array, cell } }),
      },
    });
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
    const left = this.x + ROW_LABEL + 7 * this.title().length + 4;
    return pages.map(([text, title, change], at) =>
      svg(
        "text",
        { class: "action", x: left + 16 * at, y: this.y + 11, onclick: () => viewer.chooseCells(this.array, change) },
        text,
        svg("title", {}, title),
      ),
    );
  }
}

// So many of the numbers below `total`: the wanted ones first, then those of the same page, so that the view keeps still.
function windowOver(wanted, count, total) {
  const chosen = new Set([...new Set(wanted)].slice(0, count));
  const page = Math.floor((wanted[0] ?? 0) / count) * count;
  for (const number of range(Math.min(count, total), Math.max(0, Math.min(page, total - count)))) {
    if (chosen.size < count) chosen.add(number);
  }
  return [...chosen].sort((a, b) => a - b);
}

function valueBox({ x, y, size, text, title, attributes }) {
  return svg(
    "g",
    attributes,
    svg("title", {}, title),
    svg("rect", {
      x: x + 1,
      y: y + 1,
      width: size.width - 2,
      height: size.height - 2,
      rx: Math.min(3, size.height / 5),
    }),
    text &&
      svg(
        "text",
        { x: x + size.width / 2, y: y + size.height / 2 + 4, class: text.length > size.letters && "tight" },
        text,
      ),
  );
}

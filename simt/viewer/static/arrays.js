// An array as a grid of cells, with what this step does to them.

const WITHOUT_VALUE = {
  unwritten: ["", "never written"],
  undefined: ["?", "written with an undefined value"],
  "in-flight": ["↓", "a copy to it is in flight"],
  retyped: ["…", "written as another type"],
  unrecorded: ["", "its value was not kept"],
  foreign: ["", "written by a block that was not recorded"],
};

class ArrayPanel extends ArrayWindow {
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

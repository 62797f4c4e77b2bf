// The matrices of a product on the tensor cores. Each cell shows which lane of the chosen warp holds it.

const FRAGMENT_CELL = { width: 19, height: 14 };

class FragmentPanel {
  // The places are those of the warp's 32 lanes in the effect.
  constructor(fragment, effect, places, view) {
    Object.assign(this, fragment, { effect, places, view });
    [this.rows, this.columns] = fragment.shape;
    this.width = MARGIN + this.columns * FRAGMENT_CELL.width;
    this.height = TITLE_HEIGHT + this.rows * FRAGMENT_CELL.height;
  }

  // For the last product of a step.
  static of(view) {
    const { run, step, block, warp } = view;
    const placesOf = (effect) => run.placesInWarp(effect, block, warp);
    const effect = step.effects.findLast((each) => each.fragments && placesOf(each).length);
    return effect?.fragments.map((each) => new FragmentPanel(each, effect, placesOf(effect), view)) ?? [];
  }

  draw() {
    const [left, top] = [this.x + MARGIN, this.y + TITLE_HEIGHT];
    const { width, height } = FRAGMENT_CELL;
    return svg(
      "g",
      { class: "fragment", "data-fragment": this.name },
      svg(
        "text",
        { class: "heading", x: left, y: this.y + 12 },
        svg("tspan", { class: "name" }, this.name),
        ": the lane of each cell",
      ),
      range(this.columns).map((at) =>
        fittedText(`${at}`, left + (at + 0.5) * width, top - 2, width, { class: "axis index" }),
      ),
      range(this.rows).map((at) => svg("text", { class: "axis end", x: left - 4, y: top + at * height + 11 }, `${at}`)),
      range(this.rows * this.columns).map((cell) => this.cell(cell, left, top)),
    );
  }

  cell(cell, left, top) {
    const [row, column] = [Math.floor(cell / this.columns), cell % this.columns];
    const [item, lane] = [Math.floor(this.holders[cell] / WARP), this.holders[cell] % WARP];
    const place = this.places[lane];
    const value = exact(this.values[item * this.effect.lanes.length + place], this.values.dtype);
    const isOurs = this.effect.lanes[place] === this.view.lane;
    return valueBox({
      x: left + column * FRAGMENT_CELL.width,
      y: top + row * FRAGMENT_CELL.height,
      size: FRAGMENT_CELL,
      text: `${lane}`,
      title: `${this.name}[${row}][${column}] = ${value}: item ${item} of lane ${lane}`,
      attributes: { class: classes("cell", isOurs && "stored ours"), "data-cell": cell },
    });
  }
}

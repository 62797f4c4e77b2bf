// One step, drawn: arrays that are only read above the lanes, the others below, and arrows for what moves.

const ARROW_ROOM = 12;

class Stage {
  constructor(viewer) {
    this.viewer = viewer;
    this.element = html("div", { class: "stage", tabindex: -1 });
    // To show a shape that Tab has reached, Firefox scrolls to the top of the whole drawing.
    this.element.addEventListener("focusin", ({ target }) => {
      const box = target.getBBox?.();
      if (box) requestAnimationFrame(() => reveal(this.element, box.y - 2, box.y + box.height + 2));
    });
  }

  // The most height that the rest of the viewer can give it.
  room() {
    this.element.classList.add("measured");
    const { clientHeight } = this.element;
    this.element.classList.remove("measured");
    return clientHeight;
  }

  // The arrays that are in question come next to the lanes, then those in shared memory, then the tiny ones.
  layOut(view) {
    const size = sizeFor(view.run, view.width);
    const lanes = new LanePanel(view, size);
    const panels = view.run.arrays.map(
      (array) => new ArrayPanel(array, view, size, view.room - lanes.height - ARROW_ROOM - 4),
    );
    const isInput = ({ array }) => !array.isWritten && array.accesses.length > 0 && array.kept;
    const distance = ({ array }) => (view.run.questions(array) ? 0 : !array.kept ? 1 : array.size <= 8 ? 2 : 3);
    const inputsEnd = arrange(
      panels.filter(isInput).sort((a, b) => distance(b) - distance(a)),
      0,
      size.page,
    );
    lanes.y = inputsEnd && inputsEnd + ARROW_ROOM;
    const others = panels.filter((panel) => !isInput(panel) && panel.isDrawn).sort((a, b) => distance(a) - distance(b));
    const fragments = FragmentPanel.of(view);
    const height = arrange(others, arrange(fragments, lanes.y + lanes.height + ARROW_ROOM, size.page), size.page);
    return { lanes, panels, fragments, height };
  }

  // The height of the lanes together with the tiles and the arrays in question.
  essentialHeight() {
    const wanted = this.panels.filter(
      (panel) => panel.isDrawn && (panel.isTile || this.view.run.questions(panel.array)),
    );
    const boxes = [this.lanes, ...wanted];
    return Math.max(...boxes.map(({ y, height }) => y + height)) - Math.min(...boxes.map(({ y }) => y));
  }

  update(view) {
    const { lanes, panels, fragments, height } = this.layOut(view);
    const picture = drawing(
      view.width,
      height,
      { role: "group", "aria-label": "The threads and arrays at this step" },
      definitions(),
      panels.filter((panel) => panel.y < lanes.y).map((panel) => panel.draw(this.viewer)),
      lanes.draw(this.viewer),
      svg(
        "g",
        {},
        fragments.map((panel) => panel.draw()),
      ),
      panels.filter((panel) => panel.y > lanes.y).map((panel) => panel.draw(this.viewer)),
      svg(
        "g",
        { class: "arrows" },
        memoryArrows(view, lanes, panels),
        shuffleArrows(view, lanes),
        rivalArrows(view, lanes, panels),
        overrunArrows(view, lanes, panels),
      ),
    );
    const root = drawn(picture, this.element.firstChild);
    if (!root.parentNode) this.element.append(root);
    this.arrows = [...root.querySelectorAll(".arrow")];
    this.isTangled = root.querySelectorAll(".arrow:not(.shuffle)").length > WARP;
    this.hasMoved = ["step", "block", "focus"].some((name) => view[name] !== this.view?.[name]);
    Object.assign(this, { view, lanes, panels, fragments });
    this.pointOut(null);
  }

  panelOf(array) {
    return this.panels.find((panel) => panel.array === array);
  }

  // The node of a path for the value that a cell or a lane shows, if it shows one.
  nodeAt({ array, cell, lane }) {
    if (array) return holder(array, cell, this.view.lane, this.panelOf(array).content(cell));
    return this.view.run.latest(this.lanes.shown.effects, lane, this.view.step);
  }

  // Scrolls to as much as fits of what matters, the most important first. Within a step, only to what was chosen.
  scroll(hasMoved = this.hasMoved) {
    const { lanes, view } = this;
    const whole = ({ y, height }) => [y, y + height + 3];
    const stretchOf = ({ array, cell, lane, outside }) => {
      const panel = array ? this.panelOf(array) : lanes;
      const y = panel.corner(array ? cell : lane)?.y;
      return y === undefined
        ? whole(panel)
        : [y - 2, outside ? whole(panel)[1] : y + (panel.pitch ?? panel.size.height) + 2];
    };
    const chosen = [view.cursor, view.selection].filter(Boolean).map(stretchOf);
    const touched = this.panels.filter((panel) => panel.isDrawn && (panel.touches.size || panel.marked.length));
    const others = () => [
      ...[{ lane: view.lane }, ...view.marked].map(stretchOf),
      whole(lanes),
      ...this.fragments.map(whole),
      ...touched.toSorted((a, b) => b.marked.length - a.marked.length || b.isTile - a.isTile).map(whole),
      ...this.panels
        .filter(({ isTile, isDrawn, array }) => isTile && isDrawn && array.accesses[0]?.number < view.step.end)
        .map(whole),
    ];
    const stretches = !hasMoved
      ? chosen
      : view.focus || view.cursor
        ? [...chosen, ...others()]
        : [...others(), ...chosen];
    const joined = (span, [top, bottom]) => {
      const wider = [Math.min(span[0], top), Math.max(span[1], bottom)];
      return wider[1] - wider[0] <= this.element.clientHeight ? wider : span;
    };
    if (stretches.length) reveal(this.element, ...stretches.reduce(joined));
  }

  focus({ array, cell, lane }) {
    const name = array
      ? `.array[data-array="${CSS.escape(array.name)}"] .cell[data-cell="${cell}"]`
      : `.lane[data-thread="${this.view.run.threadOf(lane)}"]`;
    this.element.querySelector(name)?.focus({ preventScroll: true });
  }

  // Brings out the arrows of the lane under the pointer; or else those of what is chosen, or of one lane in a tangle.
  pointOut(pointed) {
    const { selection, culprits, lane, run } = this.view;
    const isAtCell = ({ dataset }) =>
      run.arrays[dataset.array] === selection.array && Number(dataset.cell) === selection.cell;
    const lanes = [
      pointed ??
        (selection?.array ? null : selection?.lane) ??
        (culprits.length ? culprits : this.isTangled ? lane : []),
    ].flat();
    const stands = (arrow) =>
      pointed === null && selection?.array ? isAtCell(arrow) : lanes.includes(Number(arrow.dataset.lane));
    const isCrowd = this.arrows.filter(stands).length > WARP / 2; // So many strong arrows would hide the cells.
    for (const arrow of this.arrows) arrow.classList.toggle("chosen", !isCrowd && stands(arrow));
  }
}

// Fills rows with panels from left to right, and returns where they end.
function arrange(panels, top, page) {
  let [x, y, bottom] = [0, top, top];
  for (const panel of panels) {
    if (x > 0 && x + panel.width > page) [x, y] = [0, bottom];
    Object.assign(panel, { x, y });
    x += panel.width;
    bottom = Math.max(bottom, y + panel.height + 4);
  }
  return bottom;
}

function definitions() {
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 6, markerHeight: 6, refX: 5, refY: 3, orient: "auto" };
  const head = (kind) =>
    svg("marker", { id: `${kind}-head`, ...size }, svg("path", { class: `head ${kind}`, d: "M0 0L6 3L0 6z" }));
  const pattern = (id, shape) =>
    svg("pattern", { id, width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, shape);
  return svg(
    "defs",
    {},
    ["load", "store", "shuffle"].map(head),
    pattern("stripes", svg("rect", { class: "stripe", width: 2, height: 5 })),
    pattern("hatching", svg("rect", { class: "dot", width: 5, height: 0.8 })),
    pattern("dots", svg("circle", { class: "dot", cx: 2, cy: 2, r: 0.8 })),
  );
}

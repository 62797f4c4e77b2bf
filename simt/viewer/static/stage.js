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
    const others = panels.filter((panel) => !isInput(panel)).sort((a, b) => distance(a) - distance(b));
    const height = arrange(others, lanes.y + lanes.height + ARROW_ROOM, size.page);
    return { lanes, panels, height };
  }

  // The height of the lanes together with the tiles and the arrays in question.
  essentialHeight() {
    const wanted = this.panels.filter((panel) => panel.isTile || this.view.run.questions(panel.array));
    const boxes = [this.lanes, ...wanted];
    return Math.max(...boxes.map(({ y, height }) => y + height)) - Math.min(...boxes.map(({ y }) => y));
  }

  update(view) {
    const { lanes, panels, height } = this.layOut(view);
    const picture = drawing(
      view.width,
      height,
      { role: "group", "aria-label": "The threads and arrays at this step" },
      definitions(),
      panels.filter((panel) => panel.y < lanes.y).map((panel) => panel.draw(this.viewer)),
      lanes.draw(this.viewer),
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
    Object.assign(this, { view, lanes, panels });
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
    const touched = this.panels.filter((panel) => panel.touches.size || panel.marked.length);
    const others = () => [
      ...[{ lane: view.lane }, ...view.marked].map(stretchOf),
      whole(lanes),
      ...touched.toSorted((a, b) => b.marked.length - a.marked.length || b.isTile - a.isTile).map(whole),
      ...this.panels.filter(({ isTile, array }) => isTile && array.accesses[0]?.number < view.step.end).map(whole),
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

function memoryArrows({ run, block, warp, step }, lanes, panels) {
  const accesses = step.effects.filter((effect) => effect.array);
  return accesses.map((effect) =>
    run.placesInWarp(effect, block, warp).map((place) => memoryArrow(effect, place, lanes, panels)),
  );
}

// At either access of a race, the other one is drawn too.
function rivalArrows({ run, block, warp, step, races }, lanes, panels) {
  const isNew = ({ effect, place }) => effect.step !== step || run.warpOf(effect.lanes[place]) !== warp;
  const rivals = races.filter((each) => run.blockOf(each.effect.lanes[each.place]) === block && isNew(each));
  return rivals.map(({ effect, place }) => {
    const { x } = lanes.corner(effect.lanes[place]);
    const words = `thread ${run.threadOf(effect.lanes[place])} ${effect.action === "load" ? "reads" : "writes"} it at step ${effect.step.number}`;
    const isRight = x > lanes.size.page / 2;
    const label = {
      class: classes("rival", isRight && "end"),
      x: x + (isRight ? 6 : lanes.size.width),
      y: lanes.y + lanes.height - 2,
    };
    return [memoryArrow(effect, place, lanes, panels), svg("text", label, words)];
  });
}

function overrunArrows({ culprits }, lanes, panels) {
  const arrowTo = (panel) => (mark) => {
    const { lane, label } = mark.site;
    return culprits.includes(lane) && accessArrow(label.startsWith("reads"), lanes, lane, panel.overrunBox(mark), {});
  };
  return panels.map((panel) => panel.marked.filter((mark) => mark.outside).map(arrowTo(panel)));
}

function memoryArrow(effect, place, lanes, panels) {
  const panel = panels.find(({ array }) => array === effect.array);
  const [lane, cell] = [effect.lanes[place], effect.cells[place]];
  const corner = panel.shows(lane) && panel.corner(cell);
  const about = { "data-array": panels.indexOf(panel), "data-cell": cell };
  return corner && accessArrow(effect.action === "load", lanes, lane, { ...corner, size: panel.size }, about);
}

function accessArrow(isLoad, lanes, lane, box, about) {
  const own = { ...lanes.corner(lane), size: lanes.size };
  const edge = ({ x, y, size }, isTop) => [x + size.width / 2 + (isLoad ? -4 : 4), y + (isTop ? 1 : size.height - 1)];
  const [atLane, atBox] = [edge(own, box.y < own.y), edge(box, box.y > own.y)];
  const attributes = { "data-lane": lane, ...about };
  return isLoad ? arrow("load", atBox, atLane, attributes) : arrow("store", atLane, atBox, attributes);
}

function shuffleArrows(view, lanes) {
  const { width, height } = lanes.size;
  return lanes.shuffled().map(({ effect, place }) => {
    const [from, to] = [lanes.offerCorner(effect.senders[place]), lanes.corner(effect.lanes[place])];
    return arrow("shuffle", [from.x + width / 2, from.y + height - 1], [to.x + width / 2, to.y + 1], {
      "data-lane": effect.lanes[place],
    });
  });
}

function arrow(kind, [x1, y1], [x2, y2], about) {
  const bend = Math.sign(y2 - y1) * Math.min(30, Math.abs(y2 - y1) * 0.45);
  const d = `M${x1} ${y1}C${x1} ${y1 + bend} ${x2} ${y2 - bend} ${x2} ${y2}`;
  return svg("path", { class: `arrow ${kind}`, d, "marker-end": `url(#${kind}-head)`, ...about });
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

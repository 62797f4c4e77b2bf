// One step, drawn: arrays that are only read above the lanes, the others below, and arrows for what moves.

const ARROW_ROOM = 34;
const SIZES = {
  usual: { width: 28, height: 20, letters: 4, across: 32, page: WIDTH },
  roomy: { width: 42, height: 24, letters: 5, across: 16, page: 760 },
};

class Stage {
  constructor(viewer) {
    this.viewer = viewer;
    this.element = html("div", { class: "stage" });
  }

  update(view) {
    const size = view.run.threads <= SIZES.roomy.across ? SIZES.roomy : SIZES.usual;
    const panels = view.run.arrays.map((array) => new ArrayPanel(array, view, size));
    const isInput = ({ array }) => !array.isWritten && array.accesses.length > 0 && array.kept;
    const nearestFirst = (a, b) => Boolean(a.array.kept) - Boolean(b.array.kept);
    const inputsEnd = arrange(panels.filter(isInput), 0);
    const lanes = new LanePanel(view, size, inputsEnd && inputsEnd + ARROW_ROOM - TITLE_HEIGHT / 2);
    const height = arrange(
      panels.filter((panel) => !isInput(panel)).sort(nearestFirst),
      lanes.y + lanes.height + ARROW_ROOM - TITLE_HEIGHT / 2,
    );
    const drawing = svg(
      "svg",
      {
        viewBox: `0 0 ${size.page} ${height}`,
        style: `max-width: ${size.page * 1.15}px`,
        role: "img",
        "aria-label": "The lanes and arrays at this step",
      },
      definitions(),
      lanes.draw(this.viewer),
      panels.map((panel) => panel.draw(this.viewer)),
      svg(
        "g",
        { class: "arrows" },
        memoryArrows(view, lanes, panels),
        shuffleArrows(view, lanes),
        rivalArrows(view, lanes, panels),
      ),
    );
    const root = drawn(drawing, this.element.firstChild);
    if (!root.parentNode) this.element.append(root);
    this.arrows = [...root.querySelectorAll(".arrow")];
    this.isTangled = root.querySelectorAll(".arrow:not(.shuffle)").length > WARP;
    this.view = view;
    this.pointOut(null);
  }

  // Brings out the arrows of the lane under the pointer; or else those of what is chosen, or of one lane in a tangle.
  pointOut(pointed) {
    const { selection, culprits, lane, run } = this.view;
    const isAtCell = ({ dataset }) =>
      run.arrays[dataset.array] === selection.array && Number(dataset.cell) === selection.cell;
    const lanes = [pointed ?? selection?.lane ?? (culprits.length ? culprits : this.isTangled ? lane : [])].flat();
    const stands = (arrow) =>
      pointed === null && selection?.array ? isAtCell(arrow) : lanes.includes(Number(arrow.dataset.lane));
    for (const arrow of this.arrows) arrow.classList.toggle("chosen", stands(arrow));
  }
}

// Fills rows with panels from left to right, and returns where they end.
function arrange(panels, top) {
  const start = MARGIN - ROW_LABEL;
  let [x, y, bottom] = [start, top, top];
  for (const panel of panels) {
    if (x > start && x + panel.width > panel.size.page) [x, y] = [start, bottom];
    Object.assign(panel, { x, y });
    x += panel.width;
    bottom = Math.max(bottom, y + panel.height + 8);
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
    const { x, y } = lanes.corner(effect.lanes[place]);
    const words = `thread ${run.threadOf(effect.lanes[place])} ${effect.action === "load" ? "reads" : "writes"} it at step ${effect.step.number}`;
    const isRight = x > lanes.size.page / 2;
    const label = {
      class: classes("rival", isRight && "end"),
      x: x + (isRight ? 6 : lanes.size.width),
      y: Math.max(y, lanes.y + lanes.height) + 13,
    };
    return [memoryArrow(effect, place, lanes, panels), svg("text", label, words)];
  });
}

function memoryArrow(effect, place, lanes, panels) {
  const { width, height } = lanes.size;
  const { run } = lanes.view;
  const panel = panels.find(({ array }) => array === effect.array);
  const lane = effect.lanes[place];
  const [own, cell] = [lanes.corner(lane), panel.shows(lane) && panel.corner(effect.cells[place])];
  if (!cell) return null;
  const [isLoad, isAbove] = [effect.action === "load", cell.y < own.y];
  const sideways = width / 2 + (isLoad ? -4 : 4);
  const atLane = [own.x + sideways, own.y + (isAbove ? 1 : lanes.heightOf(run.warpOf(lane)) - 1)];
  const atCell = [cell.x + sideways, cell.y + (isAbove ? height - 2 : 2)];
  const about = { "data-lane": lane, "data-array": panels.indexOf(panel), "data-cell": effect.cells[place] };
  return isLoad ? arrow("load", atCell, atLane, about) : arrow("store", atLane, atCell, about);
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
    pattern("dots", svg("circle", { class: "dot", cx: 2, cy: 2, r: 0.8 })),
  );
}

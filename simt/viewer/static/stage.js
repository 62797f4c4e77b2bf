// One step, drawn: arrays that are only read above the lanes, the others below, and arrows for what moves.

const ARROW_ROOM = 34;
const SIZES = {
  usual: { width: 28, height: 20, letters: 4, across: 32 },
  roomy: { width: 42, height: 24, letters: 6, across: 16 },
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
    const height = arrange(panels.filter((panel) => !isInput(panel)).sort(nearestFirst), lanes.y + lanes.height + ARROW_ROOM - TITLE_HEIGHT / 2);
    const drawing = svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "The lanes and arrays at this step" },
      definitions(),
      panels.map((panel) => panel.draw(this.viewer)),
      lanes.draw(this.viewer),
      svg("g", { class: "arrows" }, memoryArrows(view, lanes, panels), shuffleArrows(view, lanes)),
    );
    refill(this.element, drawing);
  }
}

// Fills rows with panels from left to right, and returns where they end.
function arrange(panels, top) {
  const start = MARGIN - ROW_LABEL;
  let [x, y, bottom] = [start, top, top];
  for (const panel of panels) {
    if (x > start && x + panel.width > WIDTH) [x, y] = [start, bottom];
    Object.assign(panel, { x, y });
    x += panel.width;
    bottom = Math.max(bottom, y + panel.height + 8);
  }
  return bottom;
}

function memoryArrows(view, lanes, panels) {
  const { run, block, warp, step } = view;
  const { width, height } = lanes.size;
  const arrows = (effect) => {
    const panel = panels.find(({ array }) => array === effect.array);
    const isLoad = effect.action === "load";
    const sideways = width / 2 + (isLoad ? -4 : 4);
    return run.placesInWarp(effect, block, warp).map((place) => {
      const lane = effect.lanes[place];
      const [own, cell] = [lanes.corner(lane), panel.shows(lane) && panel.corner(effect.cells[place])];
      if (!cell) return null;
      const isAbove = cell.y < own.y;
      const atLane = [own.x + sideways, own.y + (isAbove ? 1 : height + 3)];
      const atCell = [cell.x + sideways, cell.y + (isAbove ? height - 2 : 2)];
      const involved = view.selection?.array ? view.selection.array === effect.array && view.selection.cell === effect.cells[place] : null;
      return arrow(view, isLoad ? "load" : "store", lane, ...(isLoad ? [atCell, atLane] : [atLane, atCell]), involved);
    });
  };
  return step.effects.filter((effect) => effect.array).map(arrows);
}

function shuffleArrows(view, lanes) {
  const { width, height } = lanes.size;
  return lanes.shuffled().map(({ effect, place }) => {
    const [from, to] = [lanes.offerCorner(effect.senders[place]), lanes.corner(effect.lanes[place])];
    return arrow(view, "shuffle", effect.lanes[place], [from.x + width / 2, from.y + height - 1], [to.x + width / 2, to.y + 1]);
  });
}

// The arrows of a chosen thread or cell stand out, and so do those that a finding is about.
function arrow({ selection, culprits }, kind, lane, [x1, y1], [x2, y2], atChosenCell) {
  const isChosen = atChosenCell || selection?.lane === lane || culprits.includes(lane);
  const bend = Math.sign(y2 - y1) * Math.min(30, Math.abs(y2 - y1) * 0.45);
  return svg("path", {
    class: classes("arrow", kind, isChosen && "chosen"),
    d: `M${x1} ${y1}C${x1} ${y1 + bend} ${x2} ${y2 - bend} ${x2} ${y2}`,
    "marker-end": `url(#${kind}-head)`,
  });
}

function definitions() {
  const size = { markerUnits: "userSpaceOnUse", markerWidth: 6, markerHeight: 6, refX: 5, refY: 3, orient: "auto" };
  const head = (kind) => svg("marker", { id: `${kind}-head`, ...size }, svg("path", { class: `head ${kind}`, d: "M0 0L6 3L0 6z" }));
  const pattern = (id, shape) => svg("pattern", { id, width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" }, shape);
  return svg(
    "defs",
    {},
    ["load", "store", "shuffle"].map(head),
    pattern("stripes", svg("rect", { class: "stripe", width: 2, height: 5 })),
    pattern("dots", svg("circle", { class: "dot", cx: 2, cy: 2, r: 0.8 })),
  );
}

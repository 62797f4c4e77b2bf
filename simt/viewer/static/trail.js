// A value's path, drawn over the map: from thread to thread, and along the cells of the array that the map shows.

const MOST_STROKES = 6000;

function trailOf(path, map) {
  const { run, block } = map;
  const x = (effect) => map.x(effect.step.number + 0.5).toFixed(1);
  const isHere = ({ effect, place }) => effect && run.blockOf(effect.lanes[place]) === block;
  const point = ({ effect, place }) =>
    `${x(effect)} ${map.threadY(run.threadOf(effect.lanes[place]) + 0.5).toFixed(1)}`;
  const lines = path.edges.filter((ends) => ends.every(isHere)).map(([from, to]) => `M${point(from)}L${point(to)}`);
  const dots = [...path.nodes.values()].filter(isHere).map((node) => `M${point(node)}h0`);
  const strokes = (style, all) => {
    const some = sampled(distinct(all), MOST_STROKES);
    return svg("path", { class: classes(style, some.length > 200 && "crowded"), d: some.join("") });
  };
  return drawing(
    map.width,
    map.height,
    {},
    strokes("threads", lines),
    strokes("stops", dots),
    map.network && strokes("cells", cellTrail(path, map)),
  );
}

// A level line for as long as a cell holds a value of the path, joined to the cells that the value was read from.
function cellTrail(path, map) {
  const { run, block } = map;
  const { array } = map.network;
  const parents = Map.groupBy(path.edges, ([, child]) => path.keyOf(child));
  const cellsBehind = (node) => {
    const pending = new Map([[path.keyOf(node), node]]);
    const loads = [];
    for (const [key, each] of pending) {
      if (each.effect?.action === "load") loads.push(each);
      else for (const [parent] of parents.get(key) ?? []) pending.set(path.keyOf(parent), parent);
    }
    return loads.filter(({ effect }) => effect.array === array);
  };
  const at = (step, cell) => map.cellY(cell) !== null && `${map.x(step).toFixed(1)} ${map.cellY(cell).toFixed(1)}`;
  const strokes = (node) => {
    const { effect, place } = node;
    const [cell, lane] = effect ? [effect.cells[place], effect.lanes[place]] : [node.cell, node.lane];
    if (array.space === "shared" && run.blockOf(lane) !== block) return [];
    const next = run.memory.nextWrite(array, cell, lane, effect ? effect.number + 1 : 0);
    const [from, until] = [effect?.step.number ?? 0, next?.effect.step.number ?? run.steps.length];
    const before = effect ? cellsBehind(node).map((load) => at(from, load.effect.cells[load.place])) : [];
    const ends = [at(until, cell), ...before].filter(Boolean);
    return at(from, cell) ? ends.map((end) => `M${at(from, cell)}L${end}`) : [];
  };
  const holds = (node) => (node.effect ?? node).array === array && node.effect?.action !== "load";
  return sampled([...path.nodes.values()].filter(holds), MOST_STROKES).flatMap(strokes);
}

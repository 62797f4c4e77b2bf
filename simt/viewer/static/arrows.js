// The arrows of a step, between the lanes and the cells.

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

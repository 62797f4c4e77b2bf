// This step in words: who runs, and what they do.

function stepStory(viewer, view) {
  const { run, block, step, stands } = view;
  const active = run.threadsIn(step, block);
  const others = Map.groupBy(
    range(run.threads).filter((thread) => placeOf(active, thread) < 0),
    (thread) => standText(stands[thread], run),
  );
  const everyone =
    active.length === run.threads && run.threads > 1 ? `All ${run.threads} threads` : capitalised(threadsText(active));
  const lead = active.length
    ? `${everyone} run${active.length === 1 ? "s" : ""} line ${step.line}`
    : `Another block runs line ${step.line}`;
  const deeds = step.effects
    .filter((effect) => run.involves(effect, block))
    .map((effect) => deed(viewer, view, effect));
  const alarm = ({ finding, site }) =>
    html("li", { class: finding.is_fault ? "fault" : "advice" }, html("b", {}, `${finding.kind}: `), site.caption);
  return [
    html("h3", {}, lead),
    html("ul", { class: "deeds" }, run.sitesAt(step).map(alarm), deeds),
    [...others]
      .slice(0, 4)
      .map(([where, threads]) => html("p", { class: "aside" }, `${capitalised(threadsText(threads))}: ${where}.`)),
    html("p", { class: "aside hint" }, "Click a lane or a cell to see where its value came from."),
  ];
}

function standText({ state, at }, run) {
  if (state === "exited") return "exited";
  if (state === "waiting") return `waiting at the ${at.name} on line ${at.line}`;
  if (at) return `${state === "active" ? "running" : "next to run"} line ${at.line}`;
  return run.complete ? "nothing more to run" : "not seen again in the recording";
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function deed(viewer, view, effect) {
  const { run, block, step } = view;
  const places = run.placesIn(effect, block);
  const isEveryone =
    places.length === run.placesIn(step, block).length && placeOf(step.lanes, effect.lanes[places[0]]) >= 0;
  const words = DEEDS[effect.action](effect, places, view);
  if (!words) return null;
  const who =
    !isEveryone &&
    effect.action !== "resume" &&
    html("span", { class: "aside" }, ` (${threadsText(run.threadsIn(effect, block))})`);
  const own = run.placesInWarp(effect, block, view.warp)[0];
  const price = effect.price && own !== undefined && priceText(effect, own);
  const title = `Show how memory serves warp ${view.warp}`;
  return html(
    "li",
    { class: effect.action },
    words,
    who,
    " ",
    price && button(price, () => viewer.change({ access: effect }), { class: "cost", title }),
  );
}

function valuesText(effect, places) {
  const texts = places.map((place) => heldText({ effect, place }, brief, 8));
  if (texts.every((text) => text === texts[0])) return texts[0];
  return texts.length > 5 ? `${texts.slice(0, 4).join(", ")}, …` : texts.join(", ");
}

function memoryDeed(verb) {
  return (effect, places) => [
    html("b", {}, verb),
    " ",
    html(
      "code",
      {},
      cellsText(
        effect.array,
        places.map((place) => effect.cells[place]),
      ),
    ),
    html("span", { class: "aside" }, `: ${valuesText(effect, places)}`),
  ];
}

function shuffleDeed(effect, places, { run }) {
  const moved = places.filter((place) => effect.senders[place] !== effect.lanes[place]);
  const distances = new Set(moved.map((place) => effect.senders[place] - effect.lanes[place]));
  const senders = new Set(places.map((place) => run.threadOf(effect.senders[place]) % WARP));
  const [distance] = distances;
  let route = "each lane gets another's value";
  if (senders.size === 1) route = `every lane gets the value of lane ${[...senders][0]}`;
  else if (!moved.length) route = "each lane gets its own value";
  else if (distances.size === 1) {
    route = `lane i gets the value of lane i ${distance > 0 ? "+" : "−"} ${Math.abs(distance)}`;
    if (moved.length < places.length) route += ", or its own if there is none";
  }
  return [html("b", {}, "shuffle"), `: ${route}`];
}

const DEEDS = {
  assign: (effect, places, { step }) => [
    html("code", {}, `${effect.name} = ${valuesText(effect, places)}`),
    effect.function !== step.source.function && html("span", { class: "aside" }, ` for ${effect.function}`),
  ],
  load: memoryDeed("read"),
  store: memoryDeed("write"),
  atomic: memoryDeed("atomically update"),
  shuffle: shuffleDeed,
  vote: (effect, places) => [html("code", {}, effect.name), ` gives ${valuesText(effect, places)}`],
  wait: (effect, places, { run, stands }) =>
    stands[run.threadOf(effect.lanes[places[0]])].state === "waiting" && [
      html("b", {}, "wait"),
      ` at the ${effect.name}`,
    ],
  resume: (effect, places, { run, block }) =>
    !effect.name.endsWith("_sync") && `all have arrived, so ${threadsText(run.threadsIn(effect, block))} can go on`,
  exit: (effect) => (effect.line === effect.step.line ? html("b", {}, "exit") : "then the kernel ends"),
};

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
  const alarm = (finding) =>
    html(
      "div",
      { class: classes("alarm", finding.is_fault ? "fault" : "advice") },
      findingDetails(viewer, run, finding),
    );
  return [
    html("h3", {}, lead),
    distinct(run.sitesAt(step).map(({ finding }) => finding)).map(alarm),
    html("ul", { class: "deeds" }, deeds, branchDeeds(view)),
    [...others]
      .slice(0, 4)
      .map(([where, threads]) => html("p", { class: "aside" }, `${capitalised(threadsText(threads))}: ${where}.`)),
    html("p", { class: "aside hint" }, "Click a thread or a cell to follow its value back and on."),
  ];
}

function standText({ state, at }, run) {
  if (state === "exited") return "finished";
  if (state === "waiting") return `waiting at the ${at.name} on line ${at.line}`;
  if (at) return `${state === "active" ? "running" : "paused before"} line ${at.line}`;
  return run.complete ? "stopped by the fault" : "not seen again in the recording";
}

// For each thread that runs a test, whether it `takes` the branch, and what comes `next`.
function branchOutcomes(run, step, block) {
  if (!step.taken) return new Map();
  const coming = run.coming(step, block);
  const outcomes = run.placesIn(step, block).map((place) => {
    const thread = run.threadOf(step.lanes[place]);
    return [thread, { takes: Boolean(step.taken[place]), next: coming[thread] }];
  });
  return new Map(outcomes.filter(([, { next }]) => next.at?.source !== step.source || next.at.line !== step.line));
}

function branchDeeds({ outcomes }) {
  const onward = ({ next }) =>
    next.at ? `, on to line ${next.at.line}` : next.state === "exited" ? ", to the end" : "";
  return [true, false].map((takes) => {
    const threads = [...outcomes.keys()].filter((thread) => outcomes.get(thread).takes === takes);
    return [...Map.groupBy(threads, (thread) => onward(outcomes.get(thread)))].map(([where, some]) =>
      html(
        "li",
        { class: "branch" },
        html("b", {}, takes ? "branch taken" : "not taken"),
        ` by ${threadsText(some)}${where}`,
      ),
    );
  });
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
  const price = run.taught.costs && effect.price && own !== undefined && priceText(effect, own);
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

function valuesOf(effect, places) {
  return valuesText(effect.values, effect.undefined, places);
}

function memoryDeed(verb, link) {
  return (effect, places) => {
    const firsts = [...Map.groupBy(places, (place) => effect.cells[place]).values()].map(([first]) => first);
    const cells = cellsText(
      effect.array,
      firsts.map((place) => effect.cells[place]),
    );
    const values = valuesOf(effect, effect.action === "store" ? places : firsts);
    const found = effect.found ? `; the threads get back ${valuesText(effect.found, effect.undefined, places)}` : "";
    return [
      html("b", {}, verb),
      " ",
      html("code", {}, cells),
      html("span", { class: "aside" }, `${link} ${values}${found}`),
    ];
  };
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

function shapesText({ fragments }) {
  const [a, b] = fragments.map(({ name, shape }) => `${name} ${shape.join(" by ")}`);
  return `${a} and ${b}`;
}

function landedAt(run, wait, block) {
  const cellsOf = (copy) => run.placesIn(copy, block).filter((place) => copy.landed[place] === wait.number);
  return run.effects.filter((effect) => effect.landed).flatMap(cellsOf).length;
}

const DEEDS = {
  assign: (effect, places, { step }) => [
    html("code", {}, `${effect.name} = ${valuesOf(effect, places)}`),
    effect.function !== step.source.function && html("span", { class: "aside" }, ` for ${effect.function}`),
  ],
  load: memoryDeed("read", ":"),
  store: (effect, places) => memoryDeed(effect.landed ? "start a copy to" : "write", ":")(effect, places),
  atomic: memoryDeed("atomically update", ", to"),
  shuffle: shuffleDeed,
  vote: (effect, places) => [
    html("code", {}, effect.name),
    effect.fragments ? ` gives D = A B + C, with ${shapesText(effect)}` : ` gives ${valuesOf(effect, places)}`,
  ],
  wait: (effect, places, { run, stands }) =>
    stands[run.threadOf(effect.lanes[places[0]])].state === "waiting" && [
      html("b", {}, "wait"),
      ` at the ${effect.name}`,
    ],
  resume: (effect, places, { run, block, step }) =>
    effect.name === "copies"
      ? [html("b", {}, "wait"), ` for their own copies, to ${counted(landedAt(run, effect, block), "cell")}`]
      : !step.effects.some(({ action, name }) => name === effect.name && (action === "shuffle" || action === "vote")) &&
        `all have arrived, so ${threadsText(run.threadsIn(effect, block))} can go on`,
  exit: (effect) => (effect.line === effect.step.line ? html("b", {}, "finish") : "then the kernel ends"),
};

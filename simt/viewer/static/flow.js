// How data moves over a whole run: from thread to thread, and between the cells of an array.

// Each time that a thread of the block got a value from another, by a shuffle or through memory, in order.
// A hand-over `matters` if its receiver goes on to write global memory, or to hand over something that matters.
// `neededUntil` is, for each thread, the last step whose work matters. The run `narrows` if few threads write results.
function handOvers(run, block) {
  const links = [];
  const neededUntil = new Array(run.threads).fill(-1);
  for (const effect of run.effects) {
    const isResult = effect.array?.space === "global" && effect.action !== "load";
    if (!isResult && effect.action !== "load" && effect.action !== "shuffle") continue;
    if (effect.action === "load" && !effect.array.isWritten) continue;
    for (const place of run.placesIn(effect, block)) {
      const lane = effect.lanes[place];
      const sent = isResult ? null : sender(run, effect, place);
      if (isResult) neededUntil[run.threadOf(lane)] = effect.step.number;
      else if (sent && sent.lane !== lane && run.blockOf(sent.lane) === block) {
        links.push({
          from: run.threadOf(sent.lane),
          sent: sent.step,
          to: run.threadOf(lane),
          received: effect.step.number,
          matters: false,
          starts: 0,
          effect,
        });
      }
    }
  }
  const narrows = neededUntil.filter((step) => step >= 0).length <= run.threads / 2;
  for (const link of links.toReversed()) {
    link.matters = neededUntil[link.to] >= link.received;
    if (link.matters) neededUntil[link.from] = Math.max(neededUntil[link.from], link.sent);
  }
  spreadOverLaps(links);
  return { links, neededUntil, narrows };
}

// Sets where each line `starts`. Those of a loop span one lap of it, so that they neither pile up nor stand upright.
function spreadOverLaps(links) {
  const byEffect = Map.groupBy(links, (link) => link.effect);
  const loads = [...byEffect.keys()].filter((effect) => effect.array);
  for (const laps of Map.groupBy(byEffect.keys(), (effect) => String(effect.span)).values()) {
    laps.forEach((effect, at) => {
      const distance = (other) => (other ? Math.abs(other.step.number - effect.step.number) : Infinity);
      const lapStart = effect.step.number - Math.min(distance(laps[at - 1]), distance(laps[at + 1]));
      const lastLoad = loads.findLast((load) => load.number < effect.number)?.step.number ?? 0;
      for (const link of byEffect.get(effect)) {
        link.starts = Math.max(lapStart, effect.senders && laps.length > 1 ? lastLoad : link.sent);
      }
    });
  }
}

// The lane that a value came from, and the step at which it was ready there.
function sender(run, effect, place) {
  if (effect.senders) {
    const ready = run.input_sets[effect.inputs[place]].map((number) => run.effects[number].step.number);
    return { lane: effect.senders[place], step: Math.min(effect.step.number - 1, Math.max(0, ...ready)) };
  }
  const write = run.memory.lastWrite(effect.array, effect.cells[place], effect.lanes[place], effect.number);
  return write && { lane: write.effect.lanes[write.place], step: write.effect.step.number };
}

// For each step that writes the array, the sets of cells that one thread read and then wrote: a sort's comparators.
function combinations(run, array, block) {
  const read = new Array(run.threads).fill(null); // By each thread, since its last write.
  const rounds = new Map();
  for (const effect of array.accesses) {
    for (const place of run.placesIn(effect, block)) {
      const thread = run.threadOf(effect.lanes[place]);
      const cell = effect.cells[place];
      if (effect.action === "load") {
        (read[thread] ??= new Set()).add(cell);
        continue;
      }
      if (read[thread]?.size > 1 && read[thread].has(cell)) {
        entry(rounds, effect.step.number, () => []).push([...read[thread]].sort((a, b) => a - b));
      }
      read[thread] = null;
    }
  }
  return rounds;
}

// The array that is worked on in place the most, if any is.
function network(run, block) {
  const inPlace = () =>
    run.arrays
      .filter((array) => array.space !== "local" && array.isWritten)
      .map((array) => ({ array, rounds: combinations(run, array, block) }))
      .filter(({ rounds }) => rounds.size > 1);
  return entry(run.networks, block, () => inPlace().sort((a, b) => b.rounds.size - a.rounds.size)[0]);
}

// Which launch this is and how it went: a line for each fault, piece of advice and note, which unfolds for the rest.

function headerOf(viewer) {
  const { run, state, data } = viewer;
  const option = (launch, at) =>
    html("option", { value: at, selected: launch === state.launch && "" }, `${at + 1}. ${launch.title}`);
  const choose = (event) => viewer.open(data.launches[event.target.value]);
  const menu =
    data.launches.length > 1 && html("select", { "aria-label": "Launch", onchange: choose }, data.launches.map(option));
  const facts = [
    `${counted(run.blockCount, "block")} of ${counted(run.threads, "thread")}`,
    counted(run.steps.length, "step"),
    (run.taught.warps || run.findings.length > 0) && run.plain(run.schedule),
  ];
  const isSound = !data.failure && !data.mismatch && !run.error && !run.findings.some((finding) => finding.is_fault);
  return [
    html(
      "div",
      { class: "title" },
      menu || html("h2", {}, run.title),
      html("span", { class: "aside" }, facts.filter(Boolean).join(", ")),
      isSound && html("span", { class: "push aside" }, "✓ no faults"),
    ),
    (data.failure || data.mismatch) && failureCard(viewer),
    run.error && errorCard(viewer, run.error),
    run.findings.map((finding) => findingCard(viewer, run, finding)),
    replayBar(viewer, state),
    [...data.notes, ...run.left_out].map(noteCard),
  ];
}

// A puzzle's failure, with a way back to the first wrong cell.
function failureCard(viewer) {
  const { failure, mismatch, launches, opening } = viewer.data;
  const back = () => viewer.open(launches[opening]);
  return html(
    "p",
    { class: "failure fault" },
    html("b", {}, "✗ "),
    failure || `${counted(mismatch.count, "cell")} did not end as expected.`,
    mismatch && [" ", button("Go to the first wrong cell", back, { class: "link" })],
  );
}

function errorCard(viewer, error) {
  const go = error.step !== null && button(`step ${error.step}`, () => viewer.visitSite(error), { class: "link" });
  return html("p", { class: "failure fault" }, html("b", {}, "✗ "), viewer.run.plain(error.text), " ", go);
}

function noteCard(note) {
  const [first, ...rest] = note.split(/(?<=\.) /);
  return rest.length ? folded({ class: "note" }, `${first} `, rest.join(" ")) : html("p", { class: "note" }, note);
}

function findingCard(viewer, run, finding) {
  const summary = [
    html("b", {}, `${finding.is_fault ? "" : "advice, "}${finding.kind}: `),
    finding.summary,
    finding.count > 1 && ` (${counted(finding.count, "time")})`,
  ];
  const isRecorded = finding.sites.some((site) => site.step !== null); // If so, its step explains it.
  const attributes = {
    class: classes("finding", finding.is_fault ? "fault" : "advice"),
    open: finding.is_fault && !isRecorded && "",
  };
  return folded(attributes, summary, findingDetails(viewer, run, finding));
}

function findingDetails(viewer, run, finding) {
  const place = (site) => {
    const go = site.step !== null && button(`step ${site.step}`, () => viewer.visitSite(site), { class: "link" });
    const when = go || html("span", { class: "aside" }, "not in the recorded steps");
    return html("li", {}, when, `, line ${site.line}: ${run.plain(site.caption)}`);
  };
  return [
    html("ul", {}, finding.sites.map(place)),
    html("p", {}, html("b", {}, "Why: "), finding.why, " ", html("b", {}, "Fix: "), finding.fix),
  ];
}

// Whether another order of the threads gives another result, and a way to watch each.
function replayBar(viewer, { launch, replayed }) {
  const { replay } = launch;
  if (!replay) return null;
  const choice = (run) =>
    button(`Replay: ${viewer.run.plain((run ?? launch).schedule)}`, () => viewer.replay(run), {
      "aria-pressed": `${run === replayed}`,
    });
  const others = replay.runs.filter((run) => run.schedule !== launch.schedule);
  return html(
    "p",
    { class: "replay" },
    viewer.run.plain(replay.verdict),
    " ",
    others.length > 0 && html("span", {}, [null, ...others].map(choice)),
  );
}

// The faults and advice of a run, with a way to each place that they name, and a race's witness.

function findingCards(viewer, run) {
  const place = (site) => {
    const words = `line ${site.line}: ${site.caption}`;
    const isRecorded = site.step !== null;
    const go = isRecorded && button(`step ${site.step}`, () => viewer.visitSite(site), { class: "link" });
    return html("li", {}, go || html("span", { class: "aside" }, "not in the recorded steps"), ", ", words);
  };
  const card = (finding) =>
    html(
      "details",
      {
        class: classes("finding", finding.is_fault ? "fault" : "advice"),
        open: finding === run.findings[0] && finding.is_fault && "",
      },
      html(
        "summary",
        {},
        html("b", {}, `${finding.is_fault ? "" : "advice, "}${finding.kind}: `),
        finding.summary,
        finding.count > 1 && ` (${counted(finding.count, "time")})`,
      ),
      html("ul", {}, finding.sites.map(place)),
      html("p", {}, html("b", {}, "Why: "), finding.why, " ", html("b", {}, "Fix: "), finding.fix),
    );
  return run.findings.map(card);
}

function witnessBar(viewer, { launch, replayed }) {
  const { replay } = launch;
  if (!replay) return null;
  const choice = (run) =>
    button(`Replay: ${(run ?? launch).schedule}`, () => viewer.open(launch, run, true), {
      "aria-pressed": `${run === replayed}`,
    });
  const others = replay.runs.filter((run) => run.schedule !== launch.schedule);
  return html(
    "div",
    { class: "witness" },
    html("p", {}, html("b", {}, "Witness: "), replay.verdict),
    others.length > 0 && [null, ...others].map(choice),
  );
}

// The source: the current line, where the other lanes stand, and what each line costs.

const STANDING_MARKS = { active: "▶", waiting: "‖", diverged: "▷" };
const STANDING_WORDS = { active: "run this line", waiting: "wait here", diverged: "will run it next" };

class Listing {
  constructor(viewer) {
    this.viewer = viewer;
    this.element = html("div", { class: "listing" });
  }

  build(run) {
    this.run = run;
    this.rows = new Map(run.sources.map((source) => [source, source.tokens.map((_, at) => this.row(source, at))]));
    const heading = (source) =>
      html("div", { class: "file", title: source.filename }, source.filename.split(/[\\/]/).at(-1));
    const opensFile = (source, at) => source.filename !== run.sources[at - 1]?.filename;
    const section = (source, at) =>
      html("div", { class: "function" }, opensFile(source, at) && heading(source), this.rows.get(source));
    refill(this.element, run.sources.map(section));
  }

  row(source, at) {
    const { run, viewer } = this;
    const line = source.first_line + at;
    const isHere = (place) => place.source === source && place.line === line;
    const findings = run.findings.filter((finding) => finding.sites.some(isHere));
    const tally = run.costs.lines.find((each) => each.file === source.filename && each.line === line);
    const runs = run.steps.some(isHere);
    const flag = (finding) =>
      html("span", { class: classes("flag", finding.is_fault ? "fault" : "advice") }, finding.kind);
    return html(
      "div",
      {
        class: classes("line", runs && "runs"),
        "data-line": line,
        title: runs && "Go to the next step on this line",
        onclick: () => runs && viewer.seek(1, isHere),
      },
      html("span", { class: "standing" }),
      html("span", { class: "number" }, `${line}`),
      html(
        "code",
        {
          style: `--hang: ${
            source.tokens[at]
              .map(([, text]) => text)
              .join("")
              .search(/\S|$/) + 4
          }ch`,
        },
        source.tokens[at].map(([style, text]) => (style ? html("span", { class: `token-${style}` }, text) : text)),
      ),
      html("span", { class: "costs" }, findings.map(flag), run.taught.costs && tally && this.costs(tally, isHere)),
    );
  }

  costs(tally, isHere) {
    const rounded = (number) => Number(number.toFixed(1));
    const perThread = (count) => Number((count / this.run.costs.threads).toPrecision(3));
    const lanes = rounded(tally.lane_instructions / tally.warp_instructions);
    const chip = (text, explanation, wanted) => {
      const onclick =
        wanted &&
        ((event) => (event.stopPropagation(), this.viewer.seekAccess((each) => isHere(each) && wanted(each))));
      const title = `${explanation}, over the whole launch, with all threads in step.`;
      return wanted ? button(text, onclick, { class: "cost", title }) : html("span", { class: "cost", title }, text);
    };
    const plain = (space) => (effect) => effect.array.space === space && effect.action !== "atomic";
    const traffic = `${perThread(tally.global_loads)} global loads and ${perThread(tally.global_stores)} stores per thread`;
    return [
      tally.global_requests > 0 &&
        chip(
          `${counted(rounded(tally.sectors / tally.global_requests), "sector")}/request`,
          `32-byte sectors per request, with ${traffic}`,
          plain("global"),
        ),
      tally.shared_requests > 0 &&
        chip(
          counted(tally.bank_conflicts, "conflict"),
          `Bank conflicts in ${counted(tally.shared_requests, "request")}`,
          plain("shared"),
        ),
      tally.atomic_collisions > 0 &&
        chip(
          counted(tally.atomic_collisions, "collision"),
          "Lanes that waited for a cell",
          (effect) => effect.action === "atomic",
        ),
      tally.tensor_operations > 0 &&
        chip(counted(tally.tensor_operations, "tensor op"), "Multiplications and additions on the tensor cores"),
      tally.barriers > 0 && chip(counted(tally.barriers, "barrier"), "Barriers passed by all blocks"),
      lanes < Math.min(WARP, this.run.threads) &&
        chip(`${lanes} of ${WARP} lanes`, "Active lanes per warp instruction"),
    ];
  }

  rowAt({ source, line }) {
    return this.rows.get(source)?.[line - source.first_line];
  }

  update({ run, step, stands }) {
    if (run !== this.run) this.build(run);
    for (const row of this.marked ?? []) {
      row.classList.remove("current");
      refill(row.firstChild);
    }
    const byRow = Map.groupBy(
      stands.filter((stand) => stand.at),
      (stand) => this.rowAt(stand.at),
    );
    for (const [row, here] of byRow) {
      const mark = ([state, { length }]) =>
        html(
          "span",
          { class: state, title: `${counted(length, "thread")} ${STANDING_WORDS[state]}` },
          `${length}${STANDING_MARKS[state]}`,
        );
      refill(row.firstChild, [...Map.groupBy(here, (stand) => stand.state)].map(mark));
    }
    const current = this.rowAt(step);
    current.classList.add("current");
    this.marked = [current, ...byRow.keys()];
  }

  // Shows the current line, with as many of its neighbours as there is room for.
  scroll() {
    const [{ offsetTop, offsetHeight }] = this.marked;
    const margin = clamp((this.element.clientHeight - offsetHeight) / 2, 0, 40);
    reveal(this.element, offsetTop - margin, offsetTop + offsetHeight + margin);
  }
}

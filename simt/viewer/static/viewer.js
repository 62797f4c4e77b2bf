// The viewer's state, the ways to change it, and the element that hosts it.

const PLAY_INTERVAL = 450; // Milliseconds a step.
const OVERVIEW_KEY =
  "The map at the top has steps across and threads down. It is tinted where threads run, and a dashed upright line is a barrier. " +
  "A slanted line is a value that passes from one thread to another: strong if it leads on to a write to global memory, faint if not. " +
  "An array that is worked on in place gets a second map, with a bar joining the cells that one thread combines, and stronger shading for larger values.";

class Viewer {
  constructor(data) {
    this.data = data;
    this.runs = new Map();
    this.controls = new Controls(this);
    this.stage = new Stage(this);
    this.panels = [new Overview(this), this.controls, new Listing(this), this.stage];
    this.header = html("header");
    this.inspector = html("div", { class: "inspector", "aria-live": "polite" });
    this.traffic = html("div", { class: "traffic" });
    const [overview, controls, listing, stage] = this.panels.map((panel) => panel.element);
    const help = html(
      "details",
      { class: "help" },
      html("summary", {}, "Keys, and how to read the map"),
      html("p", {}, OVERVIEW_KEY),
      this.controls.keys(),
    );
    this.body = html(
      "div",
      {},
      overview,
      controls,
      html("div", { class: "middle" }, listing, this.inspector),
      this.traffic,
      stage,
      legend(),
      help,
    );
    this.element = html(
      "div",
      { class: "viewer", tabindex: 0, onkeydown: (event) => this.controls.onKey(event) },
      this.header,
      this.body,
    );
  }

  start() {
    this.open(this.data.launches[this.data.opening], null);
  }

  // Shows a launch, or a run of its witness. A faulty one opens at its fault, unless it is to be watched from the start.
  open(launch, replayed, fromStart = false) {
    const record = replayed ?? launch;
    this.pause();
    this.run = entry(this.runs, record, () => new Run(record, this.data));
    const choices = {
      variable: null,
      pinnedWarp: null,
      allWarps: false,
      selection: null,
      access: null,
      arrayChoices: new Map(),
    };
    this.state = { launch, replayed, number: 0, block: this.run.blocks[0], ...choices };
    this.keepingFocus(() => this.drawHeader());
    this.body.hidden = !this.run.steps.length;
    const fault = this.run.findings.find((finding) => finding.is_fault)?.sites.findLast((site) => site.step !== null);
    if (fault && !fromStart) this.visitSite(fault);
    else if (this.run.steps.length) this.chooseBlock(this.run.blockOf(this.run.steps[0].lanes[0]));
  }

  drawHeader() {
    const { run, state, data } = this;
    const option = (launch, at) =>
      html("option", { value: at, selected: launch === state.launch && "" }, `${at + 1}. ${launch.title}`);
    const choose = (event) => this.open(data.launches[event.target.value], null);
    const menu =
      data.launches.length > 1 &&
      html("select", { "aria-label": "Launch", onchange: choose }, data.launches.map(option));
    const blocks = run.geometry.grid.reduce((a, b) => a * b);
    const facts = `${counted(blocks, "block")} of ${counted(run.threads, "thread")}, ${counted(run.steps.length, "step")}, ${run.schedule}`;
    refill(
      this.header,
      html(
        "div",
        { class: "title" },
        menu || html("h2", {}, run.title),
        html("span", { class: "aside" }, facts),
        !run.findings.length && html("span", { class: "push aside" }, "✓ no faults"),
      ),
      [...data.notes, ...run.left_out].map((note) => html("p", { class: "note" }, note)),
      findingCards(this, run),
      witnessBar(this, state),
    );
  }

  get step() {
    return this.run.steps[this.state.number];
  }

  // The state, and all that follows from it.
  view() {
    const { run, step, state } = this;
    const first = state.block * run.threads;
    const here = run.sitesAt(step);
    const races = here.flatMap(({ finding }) => run.accessesOf(finding));
    const inBlock = (lanes) => lanes.filter((lane) => run.blockOf(lane ?? -1) === state.block);
    const visited = here.find(({ site }) => site === this.site)?.site;
    const culprits = inBlock([
      visited?.lane,
      ...here.map(({ site }) => site.lane),
      ...races.map(({ effect, place }) => effect.lanes[place]),
    ]);
    const active = run.threadsIn(state.access ?? step, state.block).map((thread) => first + thread);
    const candidates = [...inBlock([state.selection?.lane]), ...culprits, ...active, first];
    const warp = state.pinnedWarp ?? run.warpOf(candidates[0]);
    const lane = candidates.find((each) => run.warpOf(each) === warp) ?? first + warp * WARP;
    const marked = here.flatMap(({ finding }) => run.cellsOf(finding));
    const stands = run.standing(step, state.block);
    return { ...state, run, step, warp, lane, culprits, races, marked, stands, isPlaying: Boolean(this.timer) };
  }

  change(changes) {
    if (!this.run.steps.length) return;
    Object.assign(this.state, changes);
    if (this.state.access?.step !== this.step) this.state.access = null;
    const view = this.view();
    this.keepingFocus(() => {
      for (const panel of this.panels) panel.update(view);
      refill(this.inspector, view.selection ? new Origin(this, view).draw() : stepStory(this, view));
      refill(this.traffic, trafficPanel(this, view));
    });
  }

  // Redrawing may remove the button that has the focus, and the keys would then go to the page around us.
  keepingFocus(redraw) {
    const hadFocus = this.element.matches(":focus-within");
    redraw();
    if (hadFocus && !this.element.matches(":focus-within")) this.element.focus({ preventScroll: true });
  }

  // ---- moving in time

  goTo(number, changes = {}) {
    for (const choice of this.state.arrayChoices.values()) choice.firstRow = choice.firstColumn = undefined;
    this.change({ number: clamp(number, 0, this.run.steps.length - 1), ...changes });
  }

  // Goes to the nearest step of this block, in a direction, that passes a test. Says whether there was one.
  seek(direction, test, wraps = false) {
    const found = beyond(this.run.steps, this.state.number, direction, wraps).find(
      (step) => this.run.involves(step, this.state.block) && test(step),
    );
    if (found) this.goTo(found.number);
    return Boolean(found);
  }

  seekAccess(test, direction = 1) {
    const { run, state, step } = this;
    const from = state.access?.number ?? step.end - step.effects.length - (direction > 0);
    const access = beyond(run.effects, from, direction, true).find(
      (each) => each.price && run.involves(each, state.block) && test(each),
    );
    if (!access) return;
    const isInWarp = run.placesInWarp(access, state.block, state.pinnedWarp ?? 0).length > 0;
    this.goTo(access.step.number, { access, selection: null, pinnedWarp: isInWarp ? state.pinnedWarp : null });
  }

  seekFinding(direction) {
    const sites = this.run.findings.flatMap((finding) => finding.sites).filter((site) => site.step !== null);
    sites.sort((a, b) => a.step - b.step);
    const isAtSite = this.site?.step === this.state.number && sites.includes(this.site);
    const from = isAtSite
      ? sites.indexOf(this.site)
      : sites.filter((site) => site.step < this.state.number + (direction > 0)).length - (direction > 0);
    if (sites.length) this.visitSite(beyond(sites, from, direction, true)[0]);
  }

  visitSite(site) {
    this.site = site;
    this.visit(site.step, site.lane ?? this.run.steps[site.step].lanes[0], { selection: null });
  }

  visit(number, lane, changes) {
    this.goTo(number, { block: this.run.blockOf(lane), pinnedWarp: null, ...changes });
  }

  togglePlay() {
    if (this.timer) this.pause();
    else {
      const advance = () => (this.element.isConnected && this.seek(1, () => true)) || this.togglePlay();
      this.timer = setInterval(advance, PLAY_INTERVAL);
      if (this.state.number === this.run.steps.length - 1) this.state.number = 0;
    }
    this.change({});
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
  }

  // ---- choosing what to look at

  chooseBlock(block) {
    const { steps } = this.run;
    const near = [this.step, ...beyond(steps, this.state.number, 1, true)].find((step) =>
      this.run.involves(step, block),
    );
    this.goTo((near ?? this.step).number, { block, selection: null });
  }

  chooseThread(thread) {
    const lane = this.state.block * this.run.threads + thread;
    this.change({ selection: { lane }, pinnedWarp: this.run.warpOf(lane) });
  }

  turnThread(direction) {
    const { lane, selection } = this.view();
    this.chooseThread(
      (this.run.threadOf(lane) + (selection?.lane === lane ? direction : 0) + this.run.threads) % this.run.threads,
    );
  }

  turnWarp(direction) {
    this.change({ pinnedWarp: (this.view().warp + direction + this.run.warps) % this.run.warps, selection: null });
  }

  clearChoices() {
    this.change({ selection: null, access: null, pinnedWarp: null });
  }

  chooseCells(array, changes) {
    Object.assign(
      entry(this.state.arrayChoices, array, () => ({})),
      changes,
    );
    this.change({});
  }
}

// The items after a place, in a direction, and then if it `wraps` the rest.
function beyond(items, place, direction, wraps) {
  if (direction < 0) return beyond(items.toReversed(), items.length - 1 - place, 1, wraps);
  return [...items.slice(place + 1), ...(wraps ? items.slice(0, place + 1) : [])];
}

// Its shadow root keeps the page's styles out, and hides the still picture that it holds.
class ViewerElement extends HTMLElement {
  async connectedCallback() {
    if (this.started) return;
    this.started = true;
    const viewer = new Viewer(await unpack(this.dataset.trace));
    viewer.start(); // If a browser is too old for this, the picture stays.
    this.setAttribute("data-lm-suppress-shortcuts", "true"); // Asks JupyterLab to leave our keys alone.
    this.attachShadow({ mode: "open" }).append(html("style", {}, STYLE), viewer.element);
    viewer.change({}); // The source can scroll only now that it has a size.
    if (this.autofocus) viewer.element.focus({ preventScroll: true });
  }
}

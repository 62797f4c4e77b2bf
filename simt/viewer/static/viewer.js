// The viewer's state, and the ways to change it.

const PLAY_INTERVAL = 450; // Milliseconds a step.
const DEFAULT_WIDTH = 900; // Until the viewer is on screen.
const NO_CHOICE = {
  selection: null,
  cursor: null,
  path: null,
  origin: null,
  focus: null,
  access: null,
  pinnedWarp: null,
};
const LEAST_STAGE = 230; // The map starts folded if it would leave the stage less than this, or than it needs.

class Viewer {
  constructor(data) {
    this.data = data;
    this.runs = new Map();
    this.overview = new Overview(this);
    this.controls = new Controls(this);
    this.listing = new Listing(this);
    this.stage = new Stage(this);
    this.header = html("header");
    this.inspector = html("div", { class: "inspector", "aria-live": "polite" });
    this.traffic = html("div", { class: "traffic" });
    this.legend = html("div", { class: "legend" });
    this.help = html("details", { class: "help" });
    const middle = html("div", { class: "middle" }, this.listing.element, this.inspector);
    const parts = [this.controls.element, middle, this.traffic, this.stage.element, this.overview.element];
    this.screen = html("div", { class: "screen" }, this.header, parts);
    const attributes = { class: "viewer", tabindex: 0, onkeydown: (event) => handleKey(this, event) };
    this.element = html("div", attributes, this.screen, this.legend, this.help);
  }

  // Shows a launch. A faulty one opens at its fault, and a wrong one at its first wrong cell.
  open(launch) {
    this.load(launch, null);
    const { run } = this;
    if (!run.steps.length) return;
    const fault = run.findings.find((finding) => finding.is_fault)?.sites.findLast((site) => site.step !== null);
    if (fault) this.visitSite(fault);
    else if (run.error) this.visitSite({ ...run.error, step: run.error.step ?? run.steps.length - 1 });
    else if (run.mismatch) this.visitEnd(run.disputed);
    else this.goTo(0);
    this.fit();
  }

  // Shows the launch from its start, as it ran or in another order of its threads.
  replay(record) {
    this.load(this.state.launch, record);
    this.run.differs = this.state.launch.replay.differs;
    this.goTo(0);
    this.fit();
  }

  load(launch, replayed) {
    const record = replayed ?? launch;
    this.pause();
    const run = (this.run = entry(this.runs, record, () => new Run(record, this.data)));
    const block = run.steps.length ? run.blockOf(run.steps[0].lanes[0]) : run.blocks[0];
    const choices = { variable: null, allWarps: false, arrayChoices: new Map(), ...NO_CHOICE };
    this.state = { launch, replayed, number: 0, block, showsMap: false, ...choices };
    this.keepingFocus(() => {
      refill(this.header, headerOf(this));
      refill(this.legend, legendOf(run));
      refill(this.help, html("summary", {}, "Keys"), this.controls.keys(run));
    });
    this.element.classList.toggle("empty", !run.steps.length);
    this.measure();
  }

  measure() {
    this.size = { width: this.stage.element.clientWidth || DEFAULT_WIDTH, room: this.stage.room() || Infinity };
  }

  // Lays the viewer out for the size that it now has. The map is folded if there is no room, unless the user has chosen.
  fit() {
    if (!this.run.steps.length) return;
    this.change({ showsMap: false });
    this.measure();
    this.change({ showsMap: this.wantsMap ?? true });
    const needed = Math.min(this.stage.element.scrollHeight, Math.max(LEAST_STAGE, this.stage.essentialHeight()));
    if (this.wantsMap === undefined && this.stage.room() < needed) this.change({ showsMap: false });
    this.stage.scroll(true);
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
      run.error?.step === step.number ? run.error.lane : null,
      ...here.map(({ site }) => site.lane),
      ...races.map(({ effect, place }) => effect.lanes[place]),
    ]);
    const active = run.threadsIn(state.access ?? step, state.block).map((thread) => first + thread);
    const candidates = [...inBlock([state.cursor?.lane, state.selection?.lane]), ...culprits, ...active, first];
    const warp = state.pinnedWarp ?? run.warpOf(candidates[0]);
    const lane = candidates.find((each) => run.warpOf(each) === warp) ?? first + warp * WARP;
    const marked = [...here.flatMap(({ finding }) => run.cellsOf(finding)), run.disputed].filter(Boolean);
    const threads = {
      warp,
      lane,
      culprits,
      stands: run.standing(step, state.block),
      outcomes: branchOutcomes(run, step, state.block),
    };
    return { ...state, ...this.size, ...threads, run, step, races, marked, isPlaying: Boolean(this.timer) };
  }

  change(changes) {
    if (!this.run.steps.length) return;
    Object.assign(this.state, changes);
    for (const name of ["access", "focus"]) if (this.state[name]?.step !== this.step) this.state[name] = null;
    const view = this.view();
    this.keepingFocus(() => {
      for (const panel of [this.overview, this.controls, this.listing, this.stage]) panel.update(view);
      if (!view.origin?.element.parentNode) refill(this.inspector, view.origin?.element ?? stepStory(this, view));
      refill(this.traffic, trafficPanel(this, view));
    });
    // Last, because these ask the browser where things are.
    view.origin?.update(view);
    this.listing.scroll();
    this.stage.scroll();
  }

  takeFocus() {
    this.element.focus({ preventScroll: true });
  }

  // Redrawing may remove the button that has the focus, and the keys would then go to the page around us.
  keepingFocus(redraw) {
    const hadFocus = this.element.matches(":focus-within");
    redraw();
    if (hadFocus && !this.element.matches(":focus-within")) this.takeFocus();
  }

  // ---- moving in time

  goTo(number, changes = {}) {
    for (const choice of this.state.arrayChoices.values()) choice.firstRow = choice.firstColumn = undefined;
    this.change({ number: clamp(number, 0, this.run.steps.length - 1), cursor: null, ...changes });
  }

  // Goes to the next step in a direction, and to its block if this one has no part in it. Says whether there was one.
  advance(direction) {
    const { run, state } = this;
    const step = run.steps[state.number + direction];
    if (step && run.involves(step, state.block)) this.goTo(step.number);
    else if (step) this.visit(step.number, step.lanes[0], { selection: null });
    return Boolean(step);
  }

  // Goes to the nearest step of this block, in a direction and then round, that passes a test.
  seek(direction, test) {
    const found = beyond(this.run.steps, this.state.number, direction).find(
      (step) => this.run.involves(step, this.state.block) && test(step),
    );
    if (found) this.goTo(found.number);
  }

  seekAccess(test, direction = 1) {
    const { run, state, step } = this;
    const from = state.access?.number ?? step.end - step.effects.length - (direction > 0);
    const access = beyond(run.effects, from, direction).find(
      (each) => each.price && run.involves(each, state.block) && test(each),
    );
    if (!access || !run.taught.costs) return;
    const isInWarp = run.placesInWarp(access, state.block, state.pinnedWarp ?? 0).length > 0;
    this.goTo(access.step.number, { ...NO_CHOICE, access, pinnedWarp: isInWarp ? state.pinnedWarp : null });
  }

  seekFinding(direction) {
    const sites = this.run.findings.flatMap((finding) => finding.sites).filter((site) => site.step !== null);
    sites.sort((a, b) => a.step - b.step);
    const isAtSite = this.site?.step === this.state.number && sites.includes(this.site);
    const from = isAtSite
      ? sites.indexOf(this.site)
      : sites.filter((site) => site.step < this.state.number + (direction > 0)).length - (direction > 0);
    if (sites.length) this.visitSite(beyond(sites, from, direction)[0]);
  }

  visitSite(site) {
    this.site = site;
    this.visit(site.step, site.lane ?? this.run.steps[site.step].lanes[0], NO_CHOICE);
  }

  // Goes to where one lane did one thing, and shows that very value. The path that is being followed stays.
  visitNode({ effect, place }) {
    const lane = effect.lanes[place];
    const selection = effect.array ? { array: effect.array, cell: effect.cells[place], lane } : { lane };
    this.visit(effect.step.number, lane, { selection, focus: effect });
  }

  // Follows a cell's last value, from the step that wrote it; or else from the last that read it, or from the end.
  visitEnd({ array, cell }) {
    const { state, write } = this.run.memory.content(array, cell, 0, Infinity);
    const load = state !== "foreign" && array.accesses.findLast((effect) => effect.cells.includes(cell));
    if (write) this.visitNode(write);
    else if (load) this.visitNode({ effect: load, place: load.cells.indexOf(cell) });
    else this.visit(this.run.steps.length - 1, this.run.steps.at(-1).lanes[0], {});
    this.follow({ array, cell });
  }

  visit(number, lane, changes) {
    this.goTo(number, { block: this.run.blockOf(lane), pinnedWarp: null, ...changes });
  }

  togglePlay() {
    if (this.timer) this.pause();
    else {
      const advance = () => (this.element.isConnected && this.advance(1)) || this.togglePlay();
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
    const near = [this.step, ...beyond(steps, this.state.number, 1)].find((step) => this.run.involves(step, block));
    this.goTo((near ?? this.step).number, { block, selection: null });
  }

  // Chooses a cell or a lane, and lights the path of the value that it shows.
  follow(chosen, changes = {}) {
    const isByKeys = this.stage.element.matches(":has(:focus)");
    const pinnedWarp = chosen.array ? this.stage.view.warp : this.run.warpOf(chosen.lane);
    this.change({ selection: { lane: this.stage.view.lane, ...chosen }, cursor: chosen, pinnedWarp, ...changes });
    const node = this.stage.nodeAt(chosen);
    const path = node && new Path(this.run, node);
    const origin = new Origin(this, this.stage.view, chosen, path);
    this.change({ path, origin, showsMap: this.wantsMap ?? true });
    if (isByKeys) this.stage.focus(chosen);
  }

  moveCursor(cursor) {
    this.change({ cursor, pinnedWarp: cursor.array ? this.state.pinnedWarp : this.run.warpOf(cursor.lane) });
    this.stage.focus(cursor);
  }

  chooseMap(isOpen) {
    this.wantsMap = isOpen;
    this.change({ showsMap: isOpen });
  }

  turnThread(direction) {
    const { lane, selection, run } = this.view();
    const thread = run.threadOf(lane) + (selection?.lane === lane && !selection.array ? direction : 0);
    this.follow({ lane: this.state.block * run.threads + ((thread + run.threads) % run.threads) });
  }

  turnWarp(direction) {
    this.change({
      pinnedWarp: (this.view().warp + direction + this.run.warps) % this.run.warps,
      selection: null,
      cursor: null,
    });
  }

  clearChoices() {
    this.change(NO_CHOICE);
    this.takeFocus();
    this.fit();
  }

  chooseCells(array, changes) {
    Object.assign(
      entry(this.state.arrayChoices, array, () => ({})),
      changes,
    );
    this.change({});
  }
}

// The items after a place, in a direction, and then the rest.
function beyond(items, place, direction) {
  if (direction < 0) return beyond(items.toReversed(), items.length - 1 - place, 1);
  return [...items.slice(place + 1), ...items.slice(0, place + 1)];
}

// The scrubber, buttons and menus, and the keys that do the same.

// Each command has its keys, and a label if it has a button. With Shift, a letter goes backwards.
function commandsOf(viewer) {
  const any = () => true;
  const barrier = (step) => viewer.run.releasesBarrier(step, viewer.state.block);
  const sameLine = ({ source, line }) => source === viewer.step.source && line === viewer.step.line;
  const hasBarriers = (run) => run.effects.some((effect) => effect.name === "barrier");
  const hasFindings = (run) => run.findings.some((finding) => finding.sites.some((site) => site.step !== null));
  return [
    { key: "Home", label: "|◀", name: "First step", act: () => viewer.goTo(0) },
    { key: "ArrowLeft", shown: "←", label: "◀ Back", name: "Previous step", act: () => viewer.seek(-1, any) },
    { key: " ", shown: "Space", label: "Play", name: "Play or pause", act: () => viewer.togglePlay() },
    { key: "ArrowRight", shown: "→", label: "Step ▶", name: "Next step", act: () => viewer.seek(1, any) },
    { key: "End", label: "▶|", name: "Last step", act: () => viewer.goTo(Infinity) },
    { key: "l", label: "Same line", name: "Next step on this line", act: (way) => viewer.seek(way, sameLine, true) },
    {
      key: "b",
      label: "Barrier",
      name: "Next barrier",
      applies: hasBarriers,
      act: (way) => viewer.seek(way, barrier, true),
    },
    { key: "f", label: "Finding", name: "Next finding", applies: hasFindings, act: (way) => viewer.seekFinding(way) },
    { key: "t", name: "Next thread, and the origin of its value", act: (way) => viewer.turnThread(way) },
    { key: "w", name: "Next warp", act: (way) => viewer.turnWarp(way) },
    { key: "m", name: "Banks or sectors of the next memory access", act: (way) => viewer.seekAccess(any, way) },
    { key: "Escape", shown: "Esc", name: "Clear the choice", act: () => viewer.clearChoices() },
  ];
}

class Controls {
  constructor(viewer) {
    this.viewer = viewer;
    this.commands = commandsOf(viewer);
    const press = (command) => (event) => command.act(event.shiftKey ? -1 : 1);
    const described = (command) => ({
      title: `${command.name} (${command.shown ?? command.key})`,
      "aria-label": command.name,
    });
    this.buttons = new Map(
      this.commands
        .filter((each) => each.label)
        .map((each) => [each, button(each.label, press(each), described(each))]),
    );
    this.slider = html("input", {
      type: "range",
      min: 0,
      "aria-label": "Step",
      oninput: () => viewer.goTo(this.slider.valueAsNumber),
    });
    this.position = html("output", { class: "position" });
    this.blocks = html("select", {
      "aria-label": "Block",
      onchange: () => viewer.chooseBlock(Number(this.blocks.value)),
    });
    const chooseVariable = () => viewer.change({ variable: viewer.run.variables.get(this.variables.value) ?? null });
    this.variables = html("select", { "aria-label": "Variable", onchange: chooseVariable });
    const buttons = [...this.buttons.values()];
    this.element = html(
      "div",
      { class: "controls" },
      this.slider,
      html("span", { class: "group" }, buttons.slice(0, 5)),
      this.position,
      html("span", { class: "group" }, html("span", { class: "aside" }, "Next"), buttons.slice(5)),
      html("label", { class: "push" }, "Block ", this.blocks),
      html("label", {}, "Lanes show ", this.variables),
    );
  }

  onKey(event) {
    const command = this.commands.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
    const isNative = event.target.matches("select") || (event.key === " " && event.target.matches("button, summary"));
    if (event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.shiftKey)) return;
    event.stopPropagation(); // To a notebook, a plain letter is a command that edits cells.
    if (!command || isNative) return;
    event.preventDefault();
    command.act(event.shiftKey ? -1 : 1);
  }

  keys() {
    const row = (command) => html("li", {}, html("kbd", {}, command.shown ?? command.key), ` ${command.name}`);
    return html(
      "ul",
      { class: "keys" },
      this.commands.map(row),
      html("li", {}, html("kbd", {}, "Shift"), " with a letter goes backwards"),
    );
  }

  build(run) {
    this.run = run;
    this.slider.max = run.steps.length - 1;
    const option = (value, text) => html("option", { value }, text);
    refill(
      this.blocks,
      run.blocks.map((block) => option(block, numbered(block, run.geometry.grid))),
    );
    const group = ([owner, variables]) =>
      html(
        "optgroup",
        { label: owner },
        variables.map(({ key, name }) => option(key, name)),
      );
    refill(
      this.variables,
      option("", "automatic"),
      [...Map.groupBy(run.variables.values(), (each) => each.owner)].map(group),
    );
    for (const [command, element] of this.buttons) element.disabled = command.applies?.(run) === false;
  }

  update({ run, step, block, variable, isPlaying }) {
    if (run !== this.run) this.build(run);
    this.slider.value = step.number;
    this.position.textContent = `step ${step.number} / ${run.steps.length - 1}`;
    this.blocks.value = block;
    this.variables.value = variable?.key ?? "";
    this.buttons.get(this.commands.find(({ key }) => key === " ")).textContent = isPlaying ? "Pause" : "Play";
  }
}

function legend() {
  const size = { width: 22, height: 16, letters: 4 };
  const sample = (kind, text, words) =>
    html(
      "span",
      {},
      svg(
        "svg",
        { viewBox: "0 0 22 16" },
        valueBox({ x: 0, y: 0, size, text, title: words, attributes: { class: kind } }),
      ),
      words,
    );
  const line = (kind, words) =>
    html(
      "span",
      {},
      svg(
        "svg",
        { viewBox: "0 0 22 16" },
        svg("path", { class: `arrow ${kind} chosen`, d: "M1 8H20", "marker-end": `url(#${kind}-head)` }),
      ),
      words,
    );
  return html(
    "div",
    { class: "legend" },
    sample("lane active", "", "active"),
    sample("lane diverged", "", "diverged or paused"),
    sample("lane waiting", "", "waiting"),
    sample("lane exited", "×", "exited"),
    sample("cell unwritten", "", "never written"),
    line("load", "read"),
    line("store", "write"),
    line("shuffle", "shuffle"),
  );
}

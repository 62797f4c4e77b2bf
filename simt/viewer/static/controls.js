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
    { key: "ArrowLeft", shown: "←", label: "◀ Back", name: "Previous step", act: () => viewer.advance(-1) },
    { key: " ", shown: "Space", label: "Play", name: "Play or pause", act: () => viewer.togglePlay() },
    { key: "ArrowRight", shown: "→", label: "Step ▶", name: "Next step", act: () => viewer.advance(1) },
    { key: "End", label: "▶|", name: "Last step", act: () => viewer.goTo(Infinity) },
    { key: "l", label: "on line", name: "Next step on this line", act: (way) => viewer.seek(way, sameLine) },
    {
      key: "b",
      label: "barrier",
      name: "Next barrier",
      applies: hasBarriers,
      act: (way) => viewer.seek(way, barrier),
    },
    { key: "f", label: "finding", name: "Next finding", applies: hasFindings, act: (way) => viewer.seekFinding(way) },
    { key: "t", name: "Follow the value of the next thread", act: (way) => viewer.turnThread(way) },
    { key: "w", name: "Next warp", applies: (run) => run.taught.warps, act: (way) => viewer.turnWarp(way) },
    {
      key: "m",
      name: "Banks or sectors of the next memory access",
      applies: (run) => run.taught.costs,
      act: (way) => viewer.seekAccess(any, way),
    },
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
    const chooseVariable = () =>
      viewer.change({ variable: viewer.run.variables.get(this.variables.value) ?? null, focus: null });
    this.variables = html("select", { "aria-label": "Variable", onchange: chooseVariable });
    const buttons = [...this.buttons.values()];
    this.element = html(
      "div",
      { class: "controls" },
      html("span", { class: "group" }, buttons.slice(0, 5)),
      this.slider,
      this.position,
      html("span", { class: "group" }, html("span", { class: "aside" }, "Next"), buttons.slice(5)),
      html("label", {}, "Block ", this.blocks),
      html("label", {}, "Show ", this.variables),
    );
  }

  keys(run) {
    const row = (key, words) => html("li", {}, html("kbd", {}, key), ` ${words}`);
    return html(
      "ul",
      { class: "keys" },
      this.commands
        .filter((each) => each.applies?.(run) !== false)
        .map((each) => row(each.shown ?? each.key, each.name)),
      row("Shift", "with a letter goes backwards"),
      row("Tab", "reaches the threads and each array. There the arrows move, and Enter follows a value"),
    );
  }

  build(run) {
    this.run = run;
    this.slider.max = run.steps.length - 1;
    const option = (value, text) => html("option", { value }, text);
    refill(
      this.blocks,
      run.blocks.map((block, at) => option(block, numbered(block, run.geometry.grid, run.block_places[at]))),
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
    for (const [command, element] of this.buttons) element.hidden = command.applies?.(run) === false;
    this.blocks.parentNode.hidden = run.blockCount === 1;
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

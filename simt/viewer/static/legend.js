// What every mark means. A run's legend leaves out the marks that it cannot have.

function legendOf(run) {
  const size = cellSize(26, 18);
  const icon = (...shapes) => drawing(size.width, size.height, {}, shapes);
  const box = (style, text = "") => icon(valueBox({ x: 0, y: 0, size, text, attributes: { class: style } }));
  const stroke = (style, d = "M1 9H25", more = {}) => svg("path", { class: style, d, ...more });
  const pointer = (kind) => icon(stroke(`arrow ${kind} chosen`, "M1 9H23", { "marker-end": `url(#${kind}-head)` }));
  const sign = (text, style = "") => html("span", { class: classes("sign", style) }, text);
  const slant = "M1 16L25 2";

  const kinds = run.findings.map((finding) => finding.kind);
  const [hasFaults, hasAdvice] = [true, false].map((wanted) => run.findings.some((each) => each.is_fault === wanted));
  const isPartial = run.blocks.length < run.blockCount;
  const exchanges =
    run.has("shuffle") ||
    run.arrays.some((array) => array.isWritten && array.accesses.some(({ action }) => action === "load"));
  const hasNetwork = run.blocks.some((block) => network(run, block));
  const tally = (name) => run.taught.costs && run.costs.lines.some((line) => line[name] > 0);

  const groups = {
    Threads: [
      [box("lane active"), "runs this line"],
      run.steps.some((step) => step.taken) && [box("lane active declines"), "runs it, but does not take the branch"],
      [box("lane diverged"), "paused, while others run"],
      run.has("wait") && [box("lane waiting"), "waits for others"],
      [box("lane exited", "×"), "finished"],
      run.warps > 2 && [
        icon(valueBox({ x: 0, y: 6, size: cellSize(26, 6), attributes: { class: "strip active" } })),
        "32 threads, folded: click to open",
      ],
      run.has("shuffle") && [box("offer"), "what a lane sends"],
    ],
    Cells: [
      [box("cell loaded ours"), "read now"],
      [box("cell stored ours"), "written now"],
      run.warps > 1 && [box("cell loaded"), "thin outline: by threads whose arrows are not drawn"],
      [box("cell written", "7"), "bold: written in this launch"],
      [box("cell unwritten"), "never written"],
      [box("cell undefined", "?"), "undefined"],
      run.effects.some((effect) => effect.landed) && [box("cell in-flight", "↓"), "a copy to it is in flight"],
      run.arrays.some((array) => "rank" in array) && [sign("@1"), "in the shared memory of the cluster's block 1"],
      [box("cell", "≈7"), "rounded; point at it for all digits"],
      run.effects.some((effect) => effect.values?.dtype === "bool") && [sign("T F"), "true, false"],
      [box("cell", "…"), "does not fit"],
      isPartial && [box("cell foreign"), "a block that was not recorded writes it"],
      run.arrays.some((array) => array.kept?.length < array.size) && [box("cell unrecorded"), "not kept"],
      run.arrays.some((array) => array.size > 2 * WARP) && [sign("⋮"), "rows left out"],
      run.mismatch && [box("cell wrong"), "ends wrong; the expected value is below it"],
      (kinds.length > 0 || run.disputed) && [box("cell guilty"), "in question"],
      kinds.includes("out-of-bounds") && [box("outside"), "outside the array"],
    ],
    Values: [
      [pointer("load"), "read"],
      [pointer("store"), "write"],
      run.has("shuffle") && [pointer("shuffle"), "shuffle"],
      [box("cell selected"), "chosen"],
      [box("cell on-path"), "on its path"],
      [box("cell on-path holding"), "on its path, and holds that value now"],
    ],
    Source: [
      ...Object.keys(STANDING_MARKS)
        .filter((state) => state !== "waiting" || run.has("wait"))
        .map((state) => [sign(`4${STANDING_MARKS[state]}`), `4 threads ${STANDING_WORDS[state]}`]),
      tally("global_requests") && [sign("sectors/request"), "32-byte pieces moved for one access by a warp"],
      tally("shared_requests") && [sign("conflicts"), "extra turns at the banks of shared memory"],
      tally("atomic_collisions") && [sign("collisions"), "lanes that wait for the same cell"],
      run.taught.costs && [sign("n of 32 lanes"), "how full the warps are on that line"],
    ],
    Map: [
      [icon(stroke("busy", "M1 2h24v14h-24z")), "threads (down) that run a step (across)"],
      [html("span", { class: "cursor" }), "this step"],
      run.effects.some((effect) => effect.name === "barrier") && [icon(stroke("gate", "M13 1V17")), "barrier"],
      exchanges && [icon(stroke("link", slant)), "a value passes between threads"],
      exchanges && [icon(stroke("link idle", slant)), "the same, but it leads to no result"],
      exchanges && [icon(stroke("lifeline")), "a thread whose work is still needed"],
      hasNetwork && [icon(stroke("bar", "M13 2V16M11 2h4M11 16h4")), "cells that one thread combines"],
      hasNetwork && [icon(stroke("shade", "M1 2h24v14h-24z", { "fill-opacity": 0.5 })), "stronger for a larger value"],
      [html("span", { class: "trail" }, icon(stroke("threads", slant))), "the chosen value's path"],
      hasFaults && [sign("▼○", "fault"), "a fault's step and thread"],
      hasAdvice && [sign("▽○", "advice"), "advice"],
    ],
  };
  const item = ([mark, words]) => html("span", { class: "item" }, mark, words);
  return Object.entries(groups).map(([title, items]) =>
    html("div", {}, html("b", {}, title), items.filter(Boolean).map(item)),
  );
}

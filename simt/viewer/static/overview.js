// The whole run at a glance. Steps go from left to right; threads, and the cells of one array, go down.

const MARKS_HEIGHT = 14; // Above the maps, for findings.
const MOST_LINES = 128; // In one step of a map. More would be a blur, so they are sampled.

class Overview {
  constructor(viewer) {
    this.viewer = viewer;
    this.cursor = html("div", { class: "cursor" });
    this.trail = html("div", { class: "trail" });
    this.plot = html("div", {
      class: "overview",
      onpointerdown: (event) => this.point(event),
      onpointermove: (event) => event.buttons === 1 && this.point(event),
    });
    this.element = folded({ class: "map" }, "Map of the whole run", this.plot);
    this.element.firstChild.onclick = (event) => (event.preventDefault(), viewer.chooseMap(!this.element.open));
  }

  point(event) {
    const x = event.clientX - this.plot.getBoundingClientRect().left;
    this.viewer.goTo(Math.floor(((x - MARGIN) / this.span) * this.run.steps.length));
  }

  x(step) {
    return MARGIN + (step / this.run.steps.length) * this.span;
  }

  update({ run, block, step, pinnedWarp, path, width, showsMap }) {
    this.element.open = showsMap;
    if (!showsMap) return;
    const warp = pinnedWarp ?? 0;
    if (run !== this.run || block !== this.block) {
      Object.assign(this, { run, block, warp: null, flow: handOvers(run, block), network: network(run, block) });
    }
    const isStale = warp !== this.warp || width !== this.width;
    if (isStale) {
      Object.assign(this, { warp, width, span: width - MARGIN - 2 });
      refill(this.plot, this.draw(), this.trail, this.cursor);
    }
    if (isStale || path !== this.path) refill(this.trail, path && trailOf(path, this));
    this.path = path;
    this.cursor.style.left = `${this.x(step.number)}px`;
    this.cursor.style.width = `${this.span / run.steps.length}px`;
  }

  draw() {
    const { run, block } = this;
    const y = this.threadScale();
    const cells = this.network && this.cellMap(y(run.threads) + 8);
    Object.assign(this, { threadY: y, cellY: cells?.y, height: (cells?.bottom ?? y(run.threads)) + 4 });
    const barriers = run.steps.filter((step) => run.releasesBarrier(step, block));
    const gates = barriers.map((step) => `M${this.x(step.number + 0.5)} ${MARKS_HEIGHT - 3}V${y(run.threads)}`);
    return drawing(
      this.width,
      this.height,
      { role: "img", "aria-label": "The whole run: threads against steps" },
      svg("rect", { class: "frame", x: MARGIN, y: y(0), width: this.span, height: y(run.threads) - y(0) }),
      svg("path", { class: "busy", d: this.activity(y) }),
      svg("path", { class: "gate", d: gates.join("") }),
      this.threadLabels(y),
      this.links(y),
      cells?.parts,
      run.findings.map((finding) => this.marks(finding, y)),
    );
  }

  // In a large block one warp is magnified, so that its shuffles can be made out.
  threadScale() {
    const { threads, warps } = this.run;
    if (warps <= 4)
      return (thread) => MARKS_HEIGHT + (thread * clamp(threads * 4, 40, this.network ? 44 : 96)) / threads;
    const [first, magnified, rest] = [this.warp * WARP, this.network ? 28 : 56, this.network ? 24 : 40];
    return (thread) => MARKS_HEIGHT + (thread * rest) / threads + (clamp(thread - first, 0, WARP) * magnified) / WARP;
  }

  threadLabels(y) {
    const { threads, warps } = this.run;
    const label = (text, at) => svg("text", { class: "axis end", x: MARGIN - 4, y: at }, text);
    const middle = y(Math.min(threads, (this.warp + 0.5) * WARP));
    const magnified =
      warps > 4 &&
      this.run.taught.warps &&
      middle > y(0) + 20 &&
      middle < y(threads) - 20 &&
      label(`warp ${this.warp}`, middle + 4);
    return [
      label("steps →", y(0) - 5),
      label("thread 0", y(0) + 8),
      magnified,
      threads > 1 && label(`${threads - 1}`, y(threads)),
    ];
  }

  activity(y) {
    const shapes = new Map(); // Most steps have the same lanes as some other.
    const strips = (step) => {
      const threads = this.run.threadsIn(step, this.block);
      const starts = threads.filter((thread, at) => threads[at - 1] !== thread - 1);
      const ends = threads.filter((thread, at) => threads[at + 1] !== thread + 1);
      return sampled(
        starts.map((start, at) => [y(start), y(ends[at] + 1) - y(start)]),
        MOST_LINES,
      );
    };
    const width = this.span / this.run.steps.length;
    const boxes = (step) =>
      entry(shapes, step.lanes, () => strips(step)).map(([top, height]) =>
        box(this.x(step.number), top, width, height),
      );
    return this.run.steps.flatMap(boxes).join("");
  }

  links(y) {
    const isMagnified = (thread) => this.run.warps <= 4 || Math.floor(thread / WARP) === this.warp;
    return [false, true].map((side) =>
      this.linksInto(
        range(this.run.threads).filter((thread) => isMagnified(thread) === side),
        y,
      ),
    );
  }

  // The lines get thinner as the threads get more crowded.
  linksInto(threads, y) {
    const { links, neededUntil, narrows } = this.flow;
    if (!links.length || !threads.length) return [];
    const middle = (thread) => y(thread + 0.5).toFixed(1);
    const x = (step) => this.x(step + 0.5).toFixed(1);
    const line = (link) => `M${x(link.starts)} ${middle(link.from)}L${x(link.received)} ${middle(link.to)}`;
    const own = new Set(threads);
    const lines = (matters) => {
      const chosen = links.filter((link) => link.matters === matters && own.has(link.to));
      return [...Map.groupBy(chosen, (link) => link.effect).values()]
        .flatMap((group) => sampled(group, 2 * WARP).map(line))
        .join("");
    };
    const isLast = (link) => link.matters && link.sent === neededUntil[link.from];
    const leaves = new Map(narrows ? links.filter(isLast).map((link) => [link.from, link.starts]) : []);
    const lifeline = (thread) => `M${MARGIN} ${middle(thread)}H${x(leaves.get(thread) ?? neededUntil[thread])}`;
    const width = clamp((y(threads[0] + 1) - y(threads[0])) / 3.5, 0.35, 1.2);
    return [
      svg("path", { class: "link idle", "stroke-width": width, d: lines(false) }),
      narrows &&
        svg("path", {
          class: "lifeline",
          "stroke-width": width,
          d: sampled(
            threads.filter((each) => neededUntil[each] >= 0),
            2 * WARP,
          )
            .map(lifeline)
            .join(""),
        }),
      svg("path", { class: "link matters", "stroke-width": width, d: lines(true) }),
    ];
  }

  // The cells of an array are wires, shaded by their values. A bar joins those that one thread combined.
  cellMap(top) {
    const { array, rounds } = this.network;
    const ends = [...rounds.values()].flat().flatMap((cells) => [cells[0], cells.at(-1)]);
    const [first, last] = [ends.reduce((a, b) => Math.min(a, b)), ends.reduce((a, b) => Math.max(a, b))];
    const count = last - first + 1;
    const height = clamp(count * 2, 56, 128);
    const y = (cell) => top + ((cell - first) * height) / count;
    const label = (text, at) => svg("text", { class: "axis end", x: MARGIN - 4, y: at }, text);
    const parts = [
      svg("rect", { class: "frame", x: MARGIN, y: top, width: this.span, height }),
      this.shading(array, sampled(range(count, first), MOST_LINES), top, height),
      this.bars(rounds, y, clamp(height / count / 3, 0.6, 1.6)),
      label(`cell ${first}`, top + 8),
      label(array.name.slice(0, 8), top + height / 2 + 4),
      label(`${last}`, top + height),
    ];
    return { parts, bottom: top + height, y: (cell) => (cell >= first && cell <= last ? y(cell + 0.5) : null) };
  }

  shading(array, cells, top, height) {
    const { run, block } = this;
    const writes = array.accesses.filter((effect) => effect.action !== "load");
    const changes = sampled([...new Set(writes.map((effect) => effect.step))], 2 * MOST_LINES);
    const moments = [{ number: 0, end: 0 }, ...changes];
    const valuesAt = ({ end }) =>
      cells.map((cell) => Number(run.memory.content(array, cell, block * run.threads, end).value));
    const table = moments.map(valuesAt);
    const ranked = Float64Array.from(table.flat().filter((value) => !Number.isNaN(value))).sort();
    const shades = range(8).map(() => []);
    table.forEach((values, at) => {
      const [left, right] = [this.x(moments[at].number), this.x(moments[at + 1]?.number ?? run.steps.length)];
      values.forEach((value, row) => {
        const shade = Number.isNaN(value)
          ? null
          : shades[Math.floor((lowerBound(ranked, value) * shades.length) / ranked.length)];
        shade?.push(box(left, top + (row * height) / cells.length, right - left, height / cells.length));
      });
    });
    return shades.map((boxes, level) =>
      svg("path", { class: "shade", "fill-opacity": 0.04 + level * 0.075, d: boxes.join("") }),
    );
  }

  // Bars that would overlap stand side by side, in the room since the round before.
  bars(rounds, y, radius) {
    const steps = [...rounds.keys()];
    const gaps = steps.slice(1).map((step, at) => step - steps[at]);
    const [lines, dots] = [[], []];
    steps.forEach((step, at) => {
      const sets = sampled(rounds.get(step), WARP);
      const bottoms = [];
      const tracks = sets.map((cells) => {
        const clearance = cells.at(-1) - cells[0] === 1 ? 1 : 0; // Or the shortest bars would merge into one.
        const free = bottoms.findIndex((bottom) => bottom + clearance < cells[0]);
        const track = free < 0 ? bottoms.length : free;
        bottoms[track] = cells.at(-1);
        return track;
      });
      const room = 0.85 * (this.x(gaps[at - 1] ?? gaps[0]) - MARGIN);
      const pitch = Math.min(4, room / bottoms.length);
      sets.forEach((cells, number) => {
        const x = (this.x(step) - (bottoms.length - 1 - tracks[number]) * pitch).toFixed(1);
        lines.push(`M${x} ${y(cells[0] + 0.5)}V${y(cells.at(-1) + 0.5)}`);
        dots.push(...cells.map((cell) => `M${x} ${y(cell + 0.5)}h0`));
      });
    });
    return [
      svg("path", { class: "bar", "stroke-width": clamp(radius * 0.6, 0.3, 1), d: lines.join("") }),
      svg("path", { class: "bar", "stroke-width": 2 * radius, "stroke-linecap": "round", d: dots.join("") }),
    ];
  }

  marks(finding, y) {
    const sites = finding.sites.filter((site) => site.step !== null);
    const x = (site) => this.x(site.step + 0.5);
    const here = sites.filter((site) => site.lane !== null && this.run.blockOf(site.lane) === this.block);
    const points = here.map((site) => [x(site), y(this.run.threadOf(site.lane) + 0.5)]);
    return svg(
      "g",
      { class: classes("mark", finding.is_fault ? "fault" : "advice") },
      svg("title", {}, `${finding.kind}: ${finding.summary}`),
      sites.map((site) => svg("text", { x: x(site), y: MARKS_HEIGHT - 4 }, finding.is_fault ? "▼" : "▽")),
      svg("polyline", { points: points.join(" ") }),
      points.map(([cx, cy]) => svg("circle", { cx, cy, r: 4 })),
    );
  }
}

function box(x, y, width, height) {
  return `M${x.toFixed(2)} ${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${(-width).toFixed(2)}z`;
}

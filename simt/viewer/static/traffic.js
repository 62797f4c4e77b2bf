// How memory serves one warp's access: in 32-byte sectors from global memory, and from 32 banks in shared memory.

const SECTOR = 32;
const BANKS = 32;
const WORD = 4;

function priceText(effect, place) {
  const price = effect.price[place];
  if (effect.action === "atomic") return counted(price, "collision");
  return effect.array.space === "global" ? counted(price, "sector") : counted(price, "bank conflict");
}

function trafficPanel(viewer, { run, block, warp, access, width }) {
  const places = access ? run.placesInWarp(access, block, warp) : [];
  if (!places.length) return null;
  const { array } = access;
  const wants = places.map((place) => ({
    lane: run.threadOf(access.lanes[place]) % WARP,
    cell: access.cells[place],
    address: array.address(access.cells[place]),
  }));
  const verb = { load: "reads", store: "writes", atomic: "updates" }[access.action];
  const explain = array.space === "global" ? sectors : banks;
  const bytes = access.width ?? array.itemsize;
  const { lesson, cure, picture } = explain(array, bytes, wants, width - 20, access.price[places[0]]);
  return [
    button("✕", () => viewer.change({ access: null }), { class: "close", title: "Close (Esc)" }),
    html(
      "h3",
      {},
      `Warp ${warp} ${verb} `,
      html(
        "code",
        {},
        cellsText(
          array,
          wants.map((want) => want.cell),
        ),
      ),
      `: ${priceText(access, places[0])}`,
    ),
    html("p", {}, lesson),
    access.action === "atomic"
      ? html(
          "p",
          {},
          "Lanes that update the same cell take turns. Combine their values first, and let one lane update it.",
        )
      : cure && html("p", {}, html("b", {}, "Cure: "), cure),
    picture,
  ];
}

function askersText(wants) {
  return wants.length > 1 ? `×${wants.length}` : `${wants[0].lane}`;
}

function wantsTitle(array, wants) {
  return `${cellsText(
    array,
    wants.map((want) => want.cell),
  )}, for lane${wants.length > 1 ? "s" : ""} ${spans(wants.map((want) => want.lane))}`;
}

function sectors(array, bytes, wants, width) {
  const bySector = [...Map.groupBy(wants, (want) => Math.floor(want.address / SECTOR))].sort(([a], [b]) => a - b);
  const [pitch, byte] = [226, 6.5];
  const across = Math.max(1, Math.floor(width / pitch));
  const sector = ([number, inside], at) => {
    const [x, y] = [2 + (at % across) * pitch, Math.floor(at / across) * 36 + 12];
    const size = cellSize(bytes * byte, 20);
    const element = ([address, same]) =>
      valueBox({
        x: x + (address % SECTOR) * byte,
        y,
        size,
        text: size.width > 12 && askersText(same),
        title: wantsTitle(array, same),
        attributes: { class: "want" },
      });
    return svg(
      "g",
      { class: "sector" },
      svg("text", { class: "axis", x, y: y - 3 }, `bytes ${number * SECTOR}–${(number + 1) * SECTOR - 1}`),
      svg("rect", { class: "frame", x, y, width: SECTOR * byte, height: size.height }),
      [...Map.groupBy(inside, (want) => want.address)].map(element),
    );
  };
  const used = new Set(wants.map((want) => want.address)).size * bytes;
  return {
    lesson: `Global memory moves whole sectors of ${SECTOR} bytes. The warp uses ${used} of the ${bySector.length * SECTOR} bytes moved. Each box is an element, with the lane that wants it.`,
    cure:
      bySector.length > Math.ceil(used / SECTOR) + 1 &&
      "let neighbouring lanes use neighbouring cells, by making the last index the one that grows with the lane.",
    picture: drawing(width, Math.ceil(bySector.length / across) * 36 + 2, {}, bySector.map(sector)),
  };
}

function banks(array, bytes, wants, width, conflicts) {
  const wordsOf = (want) =>
    range(Math.ceil(bytes / WORD), Math.floor(want.address / WORD)).map((word) => ({ ...want, word }));
  const byWord = [...Map.groupBy(wants.flatMap(wordsOf), (want) => want.word)].sort(([a], [b]) => a - b);
  const byBank = Map.groupBy(byWord, ([word]) => word % BANKS);
  const size = cellSize(Math.floor((width - MARGIN) / BANKS), 15);
  const depth = Math.max(...[...byBank.values()].map((words) => words.length));
  const bank = (number) => {
    const x = MARGIN + number * size.width;
    const word = ([, same], at) =>
      valueBox({
        x,
        y: 14 + at * size.height,
        size,
        text: askersText(same),
        title: wantsTitle(array, same),
        attributes: { class: "want" },
      });
    return svg(
      "g",
      { class: "bank" },
      svg("text", { class: "axis index", x: x + size.width / 2, y: 10 }, `${number}`),
      svg("rect", { class: "frame", x, y: 14, width: size.width, height: depth * size.height }),
      (byBank.get(number) ?? []).map(word),
    );
  };
  const wide =
    bytes > WORD ? " Wide elements are served a part of the warp at a time, so not every pile is a conflict." : "";
  const [word, [example]] = [...byBank.values()].find((words) => words.length === depth).at(-1);
  return {
    lesson:
      `Shared memory is dealt out to ${BANKS} banks, a ${WORD}-byte word at a time: ${cellText(array, example.cell)} is in word ${word}, ` +
      `so in bank ${word} % ${BANKS} = ${word % BANKS}. A bank serves one word at a time, so a pile takes turns. ` +
      `Each box is a word, with the lane that wants it; lanes that want the same word (×n) share it.${wide}`,
    cure: conflicts > 0 && bankCure(array, bytes, wants),
    picture: drawing(
      width,
      depth * size.height + 16,
      {},
      svg("text", { class: "axis end", x: MARGIN - 5, y: 10 }, "bank"),
      range(BANKS).map(bank),
    ),
  };
}

// The least padding of the rows that spreads this access best, if any helps.
function bankCure(array, bytes, wants) {
  if (bytes > array.itemsize) return "pad the rows by 16 bytes, or keep each row's pieces in a different order.";
  const length = array.shape.at(-1);
  const deepestPile = (padding) => {
    const wordOf = ({ cell }) => Math.floor(((cell + Math.floor(cell / length) * padding) * array.itemsize) / WORD);
    const piles = Map.groupBy(distinct(wants.map(wordOf)), (word) => word % BANKS);
    return Math.max(...[...piles.values()].map((pile) => pile.length));
  };
  const depths = range(9).map(deepestPile);
  const padding = depths.indexOf(Math.min(...depths));
  if (!padding) return "put neighbouring lanes on neighbouring cells, or an odd number of cells apart.";
  return `pad each row of ${array.name} from ${length} cells to ${length + padding}, so that the cells of a column fall in different banks.`;
}

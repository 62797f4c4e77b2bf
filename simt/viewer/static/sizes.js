// How large things are drawn, in pixels. Nothing is scaled, so text keeps its size; a narrow page gets shorter rows.

const WARP = 32;
const MARGIN = 54; // Left of the lanes and of each array, for labels.
const TITLE_HEIGHT = 27;
const LETTER = 6.65; // The width of a digit.
const SQUEEZED_LETTER = 5.3;
const MOST_LETTERS = 6; // That a cell is widened, or its text squeezed, for.
const [NARROWEST_CELL, WIDEST_CELL] = [19, 60];

function cellSize(width, height) {
  const squeezed = Math.min(MOST_LETTERS, Math.floor((width - 2) / SQUEEZED_LETTER));
  return { width, height, letters: Math.max(squeezed, Math.floor((width - 4) / LETTER)) };
}

// The size of a lane or a cell, how many go `across` the `page`, and the `least` width that the run's values need.
function sizeFor(run, page) {
  run.letters ??= usualLetters(run);
  const least = clamp(4 + 6 * run.letters, NARROWEST_CELL, Math.ceil(2 + SQUEEZED_LETTER * MOST_LETTERS));
  const widthOf = (across) => Math.min(WIDEST_CELL, Math.floor((page - MARGIN - 2) / across));
  const across = [32, 16].find((count) => count < 2 * Math.max(16, run.threads) && widthOf(count) >= least) ?? 8;
  return { ...cellSize(widthOf(across), 21), across, page, least };
}

// Enough for nine in ten of a sample of the values that the run reads, writes or shuffles.
function usualLetters(run) {
  const moving = run.effects.filter((effect) => effect.array || effect.senders);
  const lengths = sampled(moving, 64).flatMap(({ values }) =>
    sampled(range(values.length), 16).map((place) => exact(values[place], values.dtype).length),
  );
  return lengths.sort((a, b) => a - b)[Math.floor(0.9 * lengths.length)] ?? 1;
}

// At most so many of the items, evenly spread. An odd stride avoids falling in step with powers of two.
function sampled(items, most) {
  const stride = Math.ceil(items.length / most) | 1;
  return stride === 1 ? items : items.filter((_, at) => at % stride === 0);
}

function drawing(width, height, attributes, ...children) {
  return svg("svg", { width, height, ...attributes }, children);
}

// A lane or a cell. Text that is a little too wide for it is squeezed.
function valueBox({ x, y, size, text, title, attributes }) {
  const [width, height] = [size.width - 2, size.height - (size.height > 16 ? 2 : 1)];
  return svg(
    "g",
    attributes,
    svg("title", {}, title),
    svg("rect", { x: x + 1, y: y + 1, width, height, rx: Math.min(3, height / 6) }),
    text && fittedText(text, x + size.width / 2, y + height / 2 + 5, width - 1),
  );
}

function fittedText(text, x, y, width, attributes = {}) {
  const squeeze = text.length * LETTER > width && { textLength: width, lengthAdjust: "spacingAndGlyphs" };
  return svg("text", { x, y, ...squeeze, ...attributes }, text);
}

// Numbers, threads and cells as text.

// The shortest text that tells a value from its neighbours in its type.
function exact(value, dtype) {
  if (dtype === "bool") return value ? "true" : "false";
  if (Array.isArray(value)) {
    const [real, imaginary] = value.map((part) => exact(part, dtype === "complex64" ? "float32" : "float64"));
    return `${real}${imaginary.startsWith("-") ? "" : "+"}${imaginary}j`;
  }
  if (!dtype.startsWith("float")) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0";
  if (dtype === "float64" || (Number.isInteger(value) && Math.abs(value) < 2 ** 24)) return String(value);
  if (dtype === "float16") return String(Number(value.toPrecision(5)));
  return String(
    range(9, 1)
      .map((digits) => Number(value.toPrecision(digits)))
      .find((each) => Math.fround(each) === value),
  );
}

// As many digits of a value as fit in `room` letters. One that had to be rounded begins with ≈.
function brief(value, dtype, room) {
  const whole = exact(value, dtype);
  if (dtype === "bool" && room <= MOST_LETTERS) return value ? "T" : "F";
  if (whole.length <= room) return whole;
  if (dtype === "pointer") return whole === "nullptr" ? "null" : (whole.match(/(\[-?\d+\])+$/)?.[0] ?? "…");
  if (Array.isArray(value)) return `${brief(value[0], dtype === "complex64" ? "float32" : "float64", room - 1)}…`;
  const number = Number(whole);
  const rounded = range(room - 1, 1).map((digits) => Number(number.toPrecision(digits)));
  const texts = [
    ...(typeof value === "bigint" ? [] : spellings(number, room)),
    ...rounded.reverse().flatMap((each) => spellings(each, room).map((text) => `≈${text}`)),
  ];
  return (Number.isFinite(number) && texts.find((text) => text.length <= room)) || "…";
}

// From the most usual to the shortest: 0.25 and .25, or 125000, 1.25e5 and, where room is tight, 125e3.
function spellings(number, room) {
  const [mantissa, exponent] = number.toExponential().split("e");
  const decimals = mantissa.split(".")[1]?.length ?? 0;
  return [
    String(number).replace("+", ""),
    String(number).replace(/^(-?)0\./, "$1."),
    `${mantissa}e${Number(exponent)}`,
    ...(room > MOST_LETTERS ? [] : [`${mantissa.replace(".", "")}e${exponent - decimals}`]),
  ];
}

// The value at a place of an effect, written by `exact` or `brief`.
function heldText({ effect, place }, format, room) {
  return effect.undefined?.[place] ? "?" : format(effect.values[place], effect.values.dtype, room);
}

// The first few of some values, or the one that they all are.
function valuesText(values, undefinedAt, places) {
  const text = (place, format) => (undefinedAt?.[place] ? "undefined" : format(values[place], values.dtype, 10));
  const isLikeFirst = (place) =>
    String(values[place]) === String(values[places[0]]) && undefinedAt?.[place] === undefinedAt?.[places[0]];
  if (places.every(isLikeFirst)) return text(places[0], exact);
  const texts = places.slice(0, places.length > 5 ? 4 : 5).map((place) => text(place, brief));
  return [...texts, ...(places.length > 5 ? ["…"] : [])].join(", ");
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// Sorted numbers in short: "0–15, 32" or "0, 2, … 30".
function spans(numbers) {
  const gap = numbers[1] - numbers[0];
  if (numbers.length > 4 && gap > 1 && numbers.every((number, index) => number === numbers[0] + index * gap)) {
    return `${numbers[0]}, ${numbers[1]}, … ${numbers.at(-1)}`;
  }
  const runs = [];
  for (const number of numbers) {
    if (runs.length && runs.at(-1)[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  const texts = runs.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
  return (texts.length > 4 ? [...texts.slice(0, 2), `… ${texts.at(-1)}`] : texts).join(", ");
}

function threadsText(threads) {
  return `thread${threads.length === 1 ? "" : "s"} ${spans(threads)}`;
}

// Lanes of any blocks. The `block` in view goes without saying.
function lanesText(run, lanes, block) {
  const blocks = distinct(lanes.map((lane) => run.blockOf(lane)));
  if (blocks.length > 1) return `${counted(lanes.length, "thread")} of blocks ${spans(blocks)}`;
  return threadsText(lanes.map((lane) => run.threadOf(lane))) + (blocks[0] === block ? "" : ` of block ${blocks[0]}`);
}

function cellText(array, cell) {
  return array.name + array.subscript(array.index(cell));
}

// Cells that fill a box in order are named by its sides. Any others are listed, in the order given.
function cellsText(array, given) {
  const cells = distinct(given);
  const indices = cells.map((cell) => array.index(cell));
  const sides = array.shape.map((_, axis) => distinct(indices.map((index) => index[axis])));
  const isInOrder = cells.every((cell, at) => at === 0 || cells[at - 1] < cell);
  if (isInOrder && sides.reduce((size, side) => size * side.length, 1) === cells.length) {
    const texts = sides.map(spans).map((text) => (sides.length > 1 && text.includes(",") ? `(${text})` : text));
    return array.name + array.subscript(texts);
  }
  const named = (some) => some.map((cell) => cellText(array, cell)).join(", ");
  return cells.length > 4 ? `${named(cells.slice(0, 3))}, … ${named(cells.slice(-1))}` : named(cells);
}

// A thread's or block's number, with its coordinates if the launch has several axes.
function numbered(number, [x, y, z], place = number) {
  const coordinates = [place % x, Math.floor(place / x) % y, Math.floor(place / (x * y))];
  return y * z === 1 ? `${number}` : `${number} = (${coordinates.slice(0, z > 1 ? 3 : 2).join(", ")})`;
}

// A part of a variable, such as p[0] or v.x, is mentioned with the whole.
function mentions(line, variable) {
  return line.split(/[^\p{L}\p{N}_]+/u).includes(variable.split(/[[.]/)[0]);
}

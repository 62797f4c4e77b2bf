// Numbers, threads and cells as text.

// The shortest text that tells a value from its neighbours in its type.
function exact(value, dtype) {
  if (dtype === "bool") return value ? "True" : "False";
  if (Array.isArray(value)) {
    const [real, imaginary] = value.map((part) => exact(part, dtype === "complex64" ? "float32" : "float64"));
    return `${real}${imaginary.startsWith("-") ? "" : "+"}${imaginary}j`;
  }
  if (!dtype.startsWith("float")) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0";
  if (dtype === "float64") return String(value);
  if (dtype === "float16") return String(Number(value.toPrecision(5)));
  return String(
    range(9, 1)
      .map((digits) => Number(value.toPrecision(digits)))
      .find((each) => Math.fround(each) === value),
  );
}

// A value rounded to fit a cell that holds about `room` letters.
function brief(value, dtype, room) {
  if (dtype === "bool") return value ? "T" : "F";
  if (Array.isArray(value)) return `${brief(value[0], "float64", room - 1)}…`;
  const number = Number(value);
  if (!Number.isFinite(number)) return exact(number, dtype);
  if (Number.isInteger(number) && String(value).length <= room + 1) return String(value);
  for (let digits = room - 1; digits > 0; digits--) {
    const text = String(Number(number.toPrecision(digits))).replace(/^-0\./, "-.");
    if (text.length <= room) return text;
  }
  return number.toExponential(0).replace("+", "");
}

// The value at a place of an effect, written by `exact` or `brief`.
function heldText({ effect, place }, format, room) {
  return effect.undefined?.[place] ? "?" : format(effect.values[place], effect.values.dtype, room);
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

function cellText(array, cell) {
  return `${array.name}[${array.index(cell).join(", ")}]`;
}

// Several cells, by the indices that they use on each axis.
function cellsText(array, cells) {
  const indices = cells.map((cell) => array.index(cell));
  const axes = array.shape.map((_, axis) =>
    spans([...new Set(indices.map((index) => index[axis]))].sort((a, b) => a - b)),
  );
  return `${array.name}[${axes.map((text) => (axes.length > 1 && text.includes(",") ? `(${text})` : text)).join(", ")}]`;
}

// A thread's or block's number, with its coordinates if the launch has several axes.
function numbered(number, [x, y, z]) {
  const coordinates = [number % x, Math.floor(number / x) % y, Math.floor(number / (x * y))];
  return y * z === 1 ? `${number}` : `${number} = (${coordinates.slice(0, z > 1 ? 3 : 2).join(", ")})`;
}

function mentions(line, variable) {
  return line.split(/[^\p{L}\p{N}_]+/u).includes(variable.split("[")[0]);
}

// Unpacks the page's data. A column holds one value for each of some lanes; simt/tracing/storage.py writes them.

const STORED_AS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  uint64: BigUint64Array,
  int64: BigInt64Array,
  float16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

function unpack(base64) {
  return new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function fromHalf(bits) {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : fraction) * 2 ** (Math.max(exponent, 1) - 15);
}

// An array of the values, with their `dtype`. Integers too large for a Number stay BigInts.
function decodeColumn({ dtype, stored, length, data }) {
  let values = new STORED_AS[stored](bytesOf(data).buffer);
  if (stored === "float16") values = Float32Array.from(values, fromHalf);
  if (stored.endsWith("int64"))
    values = Array.from(values, (big) => (Number.isSafeInteger(Number(big)) ? Number(big) : big));
  if (stored.startsWith("complex")) values = range(values.length / 2).map((at) => [values[2 * at], values[2 * at + 1]]);
  if (values.length < length) values = new Array(length).fill(values[0]);
  return Object.assign(values, { dtype });
}

// The first place in a sorted column whose value is not below this one.
function lowerBound(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function placeOf(sorted, value) {
  const place = lowerBound(sorted, value);
  return sorted[place] === value ? place : -1;
}

// The places of the lanes from `first` up to `first + count`.
function placesBetween(lanes, first, count) {
  const start = lowerBound(lanes, first);
  return range(lowerBound(lanes, first + count) - start, start);
}

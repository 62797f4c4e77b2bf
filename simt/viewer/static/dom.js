// Builds elements. Children that are strings become text nodes, so nothing a user wrote is ever parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  return refill(element, children);
}

function refill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

function classes(...names) {
  return names.filter(Boolean).join(" ");
}

function range(count, first = 0) {
  return Array.from({ length: Math.max(0, count) }, (_, index) => first + index);
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

// The entry of a Map, made on first use.
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

const WARP = 32;
const WIDTH = 970; // Of every drawing, in its own units. It is scaled to the page.
const MARGIN = 66; // Left of the lanes, for labels.

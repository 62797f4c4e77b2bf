// Builds elements. Children that are strings become text nodes, so nothing a user wrote is ever parsed as markup.

function setAttribute(element, name, value) {
  if (name.startsWith("on")) element[name] = value;
  else if (value === undefined || value === null || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

// Children may be nested in arrays, and anything falsy stands for no child.
function flattened(children, into = []) {
  for (const child of children) {
    if (Array.isArray(child)) flattened(child, into);
    else if (child) into.push(child);
  }
  return into;
}

function refill(element, ...children) {
  element.replaceChildren(...flattened(children).map((child) => (child instanceof Shape ? drawn(child) : child)));
  return element;
}

function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const name in attributes) setAttribute(element, name, attributes[name]);
  return refill(element, children);
}

// The description of an SVG element. Most of a drawing is the same from step to step, and `drawn` keeps that part.
class Shape {
  constructor(tag, attributes, children) {
    this.tag = tag;
    this.attributes = attributes;
    this.children = flattened(children);
  }
}

function svg(tag, attributes = {}, ...children) {
  return new Shape(tag, attributes, children);
}

// The node for a shape or a string. If `node` was drawn from a similar one, it is brought up to date and returned.
function drawn(shape, node) {
  if (!(shape instanceof Shape)) return node?.data === shape ? node : document.createTextNode(shape);
  if (node?.shape?.tag !== shape.tag) node = document.createElementNS("http://www.w3.org/2000/svg", shape.tag);
  const before = node.shape?.attributes ?? {};
  for (const name in { ...before, ...shape.attributes }) {
    if (before[name] !== shape.attributes[name]) setAttribute(node, name, shape.attributes[name]);
  }
  node.shape = shape;
  let old = node.firstChild;
  for (const child of shape.children) {
    const fresh = drawn(child, old);
    if (!old) node.append(fresh);
    else if (fresh !== old) old.replaceWith(fresh);
    old = fresh.nextSibling;
  }
  while (old?.parentNode) node.lastChild.remove();
  return node;
}

function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

function classes(...names) {
  return names.filter(Boolean).join(" ");
}

function range(count, first = 0) {
  const numbers = [];
  for (let number = first; number < first + count; number++) numbers.push(number);
  return numbers;
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

// The entry of a Map, made on first use.
function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

// A heading that is always there, over a part that shows when it is clicked.
function folded(attributes, summary, ...children) {
  return html("details", attributes, html("summary", {}, summary), children);
}

// Scrolls a box as little as will show the stretch from `top` to `bottom` of its content.
function reveal(box, top, bottom) {
  box.scrollTop = Math.min(top, Math.max(box.scrollTop, bottom - box.clientHeight));
}

function distinct(items) {
  return [...new Set(items)];
}

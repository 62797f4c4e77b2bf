// Which keys are the viewer's, and how the keyboard reaches what is drawn.

// Ctrl+S, Shift+Enter and their like belong to the page around the viewer.
function isForThePage(event) {
  return event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.shiftKey);
}

// Some versions of JupyterLab see a key before its target does, unless this attribute tells them to leave it alone.
addEventListener(
  "keydown",
  (event) =>
    event.target instanceof ViewerElement &&
    event.target.toggleAttribute("data-lm-suppress-shortcuts", !isForThePage(event)),
  true,
);

function handleKey(viewer, event) {
  if (isForThePage(event)) return;
  event.stopPropagation(); // To a notebook, a plain letter is a command that edits cells.
  const command = viewer.controls.commands.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
  const isNative = event.key === " " && event.target.matches("button, summary, select");
  if (!command || isNative || event.defaultPrevented) return;
  event.preventDefault();
  command.act(event.shiftKey ? -1 : 1);
}

// The attributes that make a shape a button. A click leaves the focus on the viewer, so that the arrows still step.
function pressable(viewer, act, otherKeys = () => false) {
  return {
    role: "button",
    tabindex: 0,
    onclick: act,
    onmousedown: (event) => (event.preventDefault(), viewer.takeFocus()),
    onkeydown: (event) => {
      if (isForThePage(event)) return;
      const presses = event.key === "Enter" || event.key === " ";
      if (presses) act();
      if (presses || otherKeys(event.key)) event.preventDefault();
    },
  };
}

// The same for a lane or a cell. Tab stops at one in each grid, and the arrows go on from there to its `neighbour`.
function gridItem(viewer, item, isTabStop, rowLength, neighbour) {
  const move = (key) => {
    const distance = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowLength, ArrowDown: rowLength }[key];
    if (distance) viewer.moveCursor(neighbour(distance) || item);
    return distance;
  };
  return { ...pressable(viewer, () => viewer.follow(item), move), tabindex: isTabStop ? 0 : -1 };
}

// The element that hosts a viewer in a page.

// Its shadow root keeps the page's styles out, and hides the still picture that it holds.
class ViewerElement extends HTMLElement {
  async connectedCallback() {
    if (this.started) return;
    this.started = true;
    const viewer = new Viewer(await unpack(this.dataset.trace));
    const root = this.attachShadow({ mode: "open" });
    root.append(html("style", {}, STYLE), viewer.element);
    try {
      viewer.open(viewer.data.launches[viewer.data.opening]);
    } catch (error) {
      root.replaceChildren(html("slot")); // If a browser is too old for the viewer, the picture stays.
      throw error;
    }
    // A notebook also hides and shows its cells. Laying out again inside the observer would set it off once more.
    const isResized = () => viewer.stage.element.clientWidth && viewer.stage.element.clientWidth !== viewer.size.width;
    new ResizeObserver(() => requestAnimationFrame(() => isResized() && viewer.fit())).observe(this);
    if (this.autofocus) viewer.takeFocus();
  }
}

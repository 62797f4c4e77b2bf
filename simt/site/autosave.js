// Saves each change within a second or so, since a tab is closed without a thought. JupyterLab's own autosave, set to
// so short a time, starts a save before the last has ended on a slow computer, and then asks which of the two to keep.
const refused = new WeakSet(); // Another tab has saved it, and the learner chose not to overwrite that.

for (;;) {
  await new Promise((resume) => setTimeout(resume, 1000));
  for (const { context } of [...(window.jupyterapp?.shell.widgets("main") ?? [])]) {
    if (!context?.isReady || context.isDisposed) continue;
    if (!context.model.dirty) refused.delete(context);
    else if (!refused.has(context)) await context.save().catch(() => refused.add(context));
  }
}

// What the site adds to JupyterLab's page.
const START_PAGE = "notebooks/start.ipynb";
const namesAFile = new URLSearchParams(location.search).has("path");
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

while (!window.jupyterapp) await pause(50);
const app = window.jupyterapp;
const documents = () => [...app.shell.widgets("main")].map((widget) => widget.context).filter(Boolean);
await app.restored;

if (!namesAFile && !documents().length) {
  // Each notebook has a Python of its own. This one is mostly just read, so its Python waits until a cell is run.
  const kernelPreference = { shouldStart: false, autoStartDefault: true };
  await app.commands.execute("docmanager:open", { path: START_PAGE, kernelPreference });
  await app.commands.execute("filebrowser:go-to-path", { path: START_PAGE });
}

// Each change is saved within a second or so, since a tab is closed without a thought. JupyterLab's own autosave, set
// to so short a time, starts a save before the last has ended on a slow computer, and then asks which to keep.
const refused = new WeakSet(); // Another tab has saved it, and the learner chose not to overwrite that.
for (;;) {
  await pause(1000);
  for (const context of documents().filter((each) => each.isReady)) {
    if (!context.model.dirty) refused.delete(context);
    else if (!refused.has(context)) await context.save().catch(() => refused.add(context));
  }
}

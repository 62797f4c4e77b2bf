// Runs Python under the site's Pyodide: node python.mjs PYODIDE FOLDER SCRIPT. FOLDER is the current folder there.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [distribution, folder, script] = process.argv.slice(2);
const indexURL = join(distribution, "/");
const { loadPyodide } = await import(pathToFileURL(join(indexURL, "pyodide.mjs")));
const packages = Object.keys(JSON.parse(readFileSync(join(indexURL, "pyodide-lock.json"))).packages);
const pyodide = await loadPyodide({ indexURL, packages });
pyodide.mountNodeFS("/mounted", folder);
pyodide.FS.chdir("/mounted");
try {
  pyodide.runPython(readFileSync(script, "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

// Runs Python under a built site's own Pyodide: node python.mjs SITE FOLDER CODE. FOLDER is the current folder there.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [site, folder, code] = process.argv.slice(2);
const indexURL = join(site, "static", "pyodide", "/");
const { loadPyodide } = await import(pathToFileURL(join(indexURL, "pyodide.mjs")));
const packages = Object.keys(JSON.parse(readFileSync(join(indexURL, "pyodide-lock.json"))).packages);
const pyodide = await loadPyodide({ indexURL, packages });
pyodide.mountNodeFS("/mounted", folder);
pyodide.FS.chdir("/mounted");
process.exitCode = pyodide.runPython(code);

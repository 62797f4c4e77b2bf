"""The course as a static web site: JupyterLite, with its own Pyodide and wheels."""

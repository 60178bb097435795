"""`kwdsl publish`: a static site that runs this package under Pyodide.

`runtime` fetches Pyodide and the wheels, `contents` gathers and compiles the rules, `image` starts Python on them and
takes a snapshot of its memory, and `site` writes the folder. `worker` is what runs in the browser.
"""

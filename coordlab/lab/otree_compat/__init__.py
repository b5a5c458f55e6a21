"""Every change to oTree, Starlette and uvicorn, and every use of their private names.

`table.py` lists all that coordlab depends on. Start there when oTree has a new release.
This folder may import those three libraries, and nothing else of `coordlab.lab`.
"""

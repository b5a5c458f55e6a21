"""Plans a study: agents play it many times, to find what it can detect and what it will cost.

It may import `fitting`, `report`, `analysis`, `simulation` and the folders below them, never oTree.
"""

"""Every screen that a participant can meet, from an example session that needs no server.

It may import `pages`, `engine` and what lies below them. It does not import oTree.
"""

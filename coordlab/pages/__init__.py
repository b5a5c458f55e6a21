"""The template and the variables of each participant's page, from the state of a live session.

It may import `engine` and what lies below it. It does not import oTree, so that the server and the
preview fill their pages with the same code.
"""

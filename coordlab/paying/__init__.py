"""Turns payments exports into a cash sheet, receipts and Prolific's bonus lines.

It may import `coordlab.reading` and `coordlab.output`, and nothing of a live session.
"""

"""Puts the other folders of the lab together when oTree starts.

It may import any of them.
"""

"""Keeps live sessions in oTree's database, and migrates that database.

It may import `otree_compat`, `setup` and what lies below `coordlab.lab`.
"""

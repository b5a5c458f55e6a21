"""What the experimenter uses: creating sessions, the Report tab, payments and exports.

It may import `web`, `storage` and what lies below them.
"""

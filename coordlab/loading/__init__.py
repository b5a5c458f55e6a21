"""Makes designs and learners from presets, users' files and stored records.

It may import `design`, `games`, `inputs` and `agents`.
"""

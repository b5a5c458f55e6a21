"""The rules that live sessions and the simulator share: the schedule, groups, moves and money.

It may import `loading` and what lies below it, and never oTree.
"""

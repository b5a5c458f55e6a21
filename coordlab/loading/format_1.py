"""Release 0.1.0 stored a design as a preset's name and its differences. These are those presets.

They are frozen: exports in users' hands mean what this table says, whatever the presets become.
"""

_PAIR = "game=battle_of_sexes participants=2 group_size=2 blocks=1 matching=block feedback=all"

PRESETS = {
    "battle_of_sexes": f"{_PAIR} rounds=30 high=2 low=1 miss=0",
    "battle_of_sexes_continuous": f"{_PAIR} continuous=true rounds=100 b=0.5",
    "goeree_holt": (
        "game=min_effort continuous=true participants=10 group_size=2 blocks=1 rounds=10 "
        "matching=round feedback=all lowest=110 highest=170 benefit=1 costs=0.25 constant=0"
    ),
    "min_effort": (
        "game=min_effort participants=20 group_size=4 blocks=5 rounds=15 matching=block "
        "feedback=minimum lowest=1 highest=7 benefit=1000 costs=50|500|900|950|990 constant=5950"
    ),
    "min_effort_continuous": (
        "game=min_effort continuous=true participants=4 group_size=4 blocks=1 rounds=100 "
        "matching=block feedback=all lowest=0 highest=1 benefit=1 costs=0.5 constant=0"
    ),
    "van_huyck": (
        "game=min_effort participants=15 group_size=15 blocks=1 rounds=10 matching=block "
        "feedback=minimum lowest=1 highest=7 benefit=0.2 costs=0.1 constant=0.6"
    ),
}

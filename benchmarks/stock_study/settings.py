"""A stock oTree study, for the benchmarks to stand beside."""

import os

SESSION_CONFIGS = [{"name": "min_effort", "app_sequence": ["stock"], "num_demo_participants": 20}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
DEBUG = False
AUTH_LEVEL = "STUDY"
ADMIN_USERNAME = "admin"
SECRET_KEY = ADMIN_PASSWORD = os.environ["OTREE_ADMIN_PASSWORD"]

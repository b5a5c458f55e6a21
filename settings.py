from coordlab.lab.configs import session_config, with_design_files
from coordlab.lab.settings import *  # noqa: F403  (login, secrets and a database on disk)

LANGUAGE_CODE = "en"  # "de" and "es" come with coordlab
REAL_WORLD_CURRENCY_CODE = "USD"

# Each TOML design file in this folder or in designs/ becomes a session config too.
SESSION_CONFIGS = with_design_files(
    [
        session_config(
            "min_effort",
            name="min_effort_solo",
            display_name="Try the minimum-effort game against agents",
            participants=4,
            agent_seats=3,
            blocks=2,
            rounds=5,
        ),
        session_config(
            "battle_of_sexes",
            name="battle_of_sexes_solo",
            display_name="Try the battle of the sexes against an agent",
            agent_seats=1,
            agent="hmm_em_max",
        ),
        session_config("min_effort", display_name="Minimum effort (Myung and Romero)"),
        session_config("battle_of_sexes", display_name="Battle of the sexes (Andalman and Kemp)"),
        session_config("min_effort_continuous", display_name="Continuous minimum effort"),
        session_config("battle_of_sexes_continuous", display_name="Continuous battle of the sexes"),
        session_config("goeree_holt", display_name="Minimum effort, rematched (Goeree and Holt)"),
        session_config("van_huyck", display_name="Minimum effort, one large group (Van Huyck)"),
        session_config("median_effort", display_name="Median effort"),
        session_config("volunteer", display_name="Volunteer's dilemma (Goeree, Holt and Smith)"),
        session_config("stag_hunt", display_name="Stag hunt"),
        session_config("chicken", display_name="Chicken (Friedman et al.)"),
    ]
)

ROOMS = [{"name": "lab", "display_name": "Lab"}]
DEMO_PAGE_INTRO_HTML = "Demo sessions are for trying out. Start a real one under Sessions or Rooms."

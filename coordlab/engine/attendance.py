"""The words of the payments export's `attendance` column."""

# Of a seat.
AGENT = "agent"
NO_SHOW = "no-show"
IN_PROGRESS = "in progress"
COMPLETE = "complete"
PARTIAL = "partial"
DID_NOT_PLAY = "did not play"
WITHDREW = "withdrew"
SPARE = "spare"
# Stopped after the last round. The export goes by the rounds that they played.
SKIPPED_SURVEY = "skipped the survey"

# Of someone who has no seat.
DECLINED = "declined"
LATE = "late"
TURNED_AWAY = "turned away"
REPEAT = "repeat"
LEFT = "left"

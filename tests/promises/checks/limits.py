"""The time limits that the instructions and the timers state are the real ones."""

from itertools import pairwise

from tests.promises.pages import QUESTIONS, stated

# The test reads its pages once a second. The server checks that they are open before time runs out.
_LAG = 1.5
_ENFORCED_WITHIN = 4
_TIMED_PAGES = (*QUESTIONS, "Outcome", "RoundsLost", "NewRules")


def timers_show_no_more_than_the_stated_time(record):
    for diary in record.readers:
        for visit in diary.on(*_TIMED_PAGES):
            timers = [status["deadline"] for _, status in visit.statuses if status["deadline"]]
            if timers:
                limit = diary.terms.seconds_for(visit.page)
                case = f"{_name(diary, visit)}: the timer shows {max(timers)}, stated is {limit}"
                yield limit is not None and max(timers) <= limit + 0.01, case


def timers_give_all_of_the_stated_time(record):
    for diary in record.readers:
        for before, visit in pairwise(diary.visits):
            left, limit = visit.timer_at(visit.opened_at), diary.terms.seconds_for(visit.page)
            if visit.page.name not in _TIMED_PAGES or visit.reopened or None in (left, limit):
                continue
            # The clock of someone who had closed their page may have started before they were back.
            if before.reopened or before.page.url == visit.page.url:
                continue
            read = 0
            if before.page.name == "Outcome" and diary.terms.says("result"):
                read = visit.opened_at - diary.first_opened(before)
            case = f"{_name(diary, visit)}: {left} of {limit} are left, after {read} on the result"
            yield left >= limit - read - _LAG, case


def an_answer_in_time_counts(record):
    for diary in record.readers:
        rounds = {row.place: row for row in record.rounds_of(diary.number)}
        for visit in diary.on("Decision"):
            left = visit.timer_at(visit.closed_at)
            in_time = not visit.status_at(visit.closed_at)["away"] and (left is None or left > 0)
            row = rounds.get(diary.terms.place_of(visit.page))
            undisturbed = record.is_undisturbed(visit.opened_at, visit.closed_at)
            if visit.sent and in_time and row and undisturbed:
                left_later = "action" in row.get("person_answered", "").split()
                yield (
                    row.how in ("human", "lost") or left_later,
                    f"{_name(diary, visit)}: {row.how}",
                )


def time_does_not_run_out_early_or_late(record):
    """Wherever a page that was open said that the others go on without its person."""
    for diary in record.readers:
        for visit in diary.on(*_TIMED_PAGES):
            away_at = next((at for at, status in visit.statuses if status["away"]), None)
            if away_at and record.is_undisturbed(visit.opened_at, away_at):
                left = visit.timer_at(away_at - 1)
                kept = left is not None and left <= _LAG
                yield kept, f"{_name(diary, visit)}: passed over at {away_at}, timer {left}"
            if overdue := _overdue_since(record, visit):
                yield False, f"{_name(diary, visit)}: nothing happened at {overdue}"


def a_longest_wait_is_the_longest(record):
    for diary in record.readers:
        for visit in diary.on("Waiting"):
            for at, status in visit.statuses:
                if status["deadline"] is not None and record.is_undisturbed(at, visit.closed_at):
                    waited = visit.closed_at - at
                    case = f"{_name(diary, visit)}: at {at}, {status}, but it took {waited}"
                    yield waited <= status["deadline"] + _ENFORCED_WITHIN, case


def nobody_holds_others_up_beyond_the_stated_time(record):
    for diary in record.readers:
        if diary.terms.choice_seconds is None:
            continue
        for visit in diary.on("Waiting"):
            if visit.statuses[0][1]["waiting"] == "lobby":
                continue
            moments = {visit.opened_at, visit.closed_at, *record.times_of("resume")}
            moments |= {v.opened_at for other in record.diaries for v in other.visits}
            during = sorted(at for at in moments if visit.opened_at <= at <= visit.closed_at)
            for start, end in pairwise(during):
                # After one person's time, the others may wait once more for their return.
                limit = _longest_limit(record, diary.terms, start) + diary.terms.choice_seconds
                still = record.running(start, end)
                case = f"{_name(diary, visit)}: nothing moved for {still} from {start}"
                yield still <= limit + 2 * _ENFORCED_WITHIN, case


def a_chat_lasts_its_time_and_rests_during_a_pause(record):
    stored = [row["text"] for row in record.exports["chat"]]
    for diary in record.readers:
        rules = " ".join(visit.page.text for visit in diary.on("Instructions", "NewRules"))
        seconds = stated(rules, "a chat of # seconds")
        for before, visit, after in zip(
            diary.visits, diary.visits[1:], diary.visits[2:], strict=False
        ):
            if visit.page.name != "Chat":
                continue
            for at, line, answer in visit.chat:
                # The experimenter acts after the people do, within each second.
                if line and record.is_paused(at - 1):
                    yield line not in stored, f"{_name(diary, visit)}: written during a pause"
                elif line:
                    yield (
                        (line in stored) != bool(answer["refusal"]),
                        f"{_name(diary, visit)}: {line}",
                    )
            from_the_start = not visit.reopened and before.page.name != "Chat"
            if from_the_start and after.page.field and not after.reopened:
                lasted = record.running(visit.opened_at, visit.closed_at)
                kept = seconds is not None and abs(lasted - seconds) <= _LAG
                yield kept, f"{_name(diary, visit)}: lasted {lasted} of {seconds}"


def the_last_result_has_no_timer(record):
    for diary in record.readers:
        for visit, after in pairwise(diary.visits):
            ended = any(at <= visit.closed_at for at in record.times_of("end"))
            if visit.page.name == "Outcome" and after.page.name == "Survey" and not ended:
                yield visit.timer_at(visit.closed_at) is None, _name(diary, visit)


def _overdue_since(record, visit):
    """When the page's timer reached zero, if the person could still take their time after that."""
    for at, status in visit.statuses:
        if status["deadline"] is not None:
            late = round(at + status["deadline"]) + _ENFORCED_WITHIN
            if late < visit.closed_at and record.is_undisturbed(at, late):
                timers = [visit.timer_at(second) for second in range(at, late)]
                if None not in timers and not visit.status_at(late)["away"]:
                    return late - _ENFORCED_WITHIN
    return None


def _longest_limit(record, terms, moment):
    """The longest time that the instructions give to any page that someone may be on."""
    limits = [terms.choice_seconds]
    for other in record.diaries:
        for visit in [v for v in other.visits if v.opened_at <= moment][-1:]:
            if visit.page.name in ("Consent", "Instructions", "Quiz"):
                limits.append(terms.reading_seconds or visit.timer_at(visit.opened_at) or 0)
            elif visit.page.name == "NewRules":
                limits.append(terms.seconds_for(visit.page) or 0)
    return max(limits)


def _name(diary, visit):
    return f"P{diary.number} on {visit.page.name} “{visit.page.title}” from {visit.opened_at}"


PROMISES = [
    timers_show_no_more_than_the_stated_time,
    timers_give_all_of_the_stated_time,
    an_answer_in_time_counts,
    time_does_not_run_out_early_or_late,
    a_longest_wait_is_the_longest,
    nobody_holds_others_up_beyond_the_stated_time,
    a_chat_lasts_its_time_and_rests_during_a_pause,
    the_last_result_has_no_timer,
]

"""Looks points up as a careful participant would: by the English headings of tables and fields.

It knows what happened in a round, and shares no code with the pages.
"""

import re
import statistics
from dataclasses import dataclass

from bs4 import BeautifulSoup

from agents.rounds import Round
from tests.support.reader import number

FIGURES = {
    "lowest": min,
    "highest": max,
    "median": statistics.median,
    "average": statistics.mean,
    "sum": sum,
}

COUNTS = {
    "How many": sum,
    "The share": statistics.mean,
    "Whether anyone": lambda hits: "Yes" if any(hits) else "No",
    "Whether everyone": lambda hits: "Yes" if all(hits) else "No",
}


@dataclass
class Reader:
    round: Round
    round_number: int
    seat: int

    @property
    def definition(self):
        return self.round.structure.definition

    def points_in(self, html):
        """What the tables say that the round pays. It is None if they leave this case out."""
        found = []
        for figure in self._own_part(html, "figure", "payoffs"):
            case = figure.figcaption.b
            if case and not self._applies(case.text):
                continue
            if not figure.table:
                found.append(number(figure.p.text.split(", ")[0]))
            for table in figure("table"):
                found += self._cells(table)
        assert len(set(found)) <= 1, "Several cells apply."
        return found[0] if found else None

    def calculator_query(self, html):
        """What the page sends when the round's true numbers are entered, if it has a calculator."""
        for box in self._own_part(html, "fieldset", "calculator"):
            query = {field["data-input"]: field["value"] for field in box("input", type="hidden")}
            for label in box("label"):
                field, true = label.find(["input", "select"]), self.value(label.span.text)
                options = (o["value"] for o in field("option")[1:] if same(o.text, true))
                query[field["data-input"]] = next(options) if field("option") else typed(true)
            return query
        return None

    def value(self, heading):
        """A number, a word or a list of either."""
        if heading == "Round":
            return self.round_number
        for draw in self.definition.draws:
            if heading == (draw.label or draw.name.capitalize()):
                return self.round.get(draw.name, self.seat)
        heading = {
            "Your choice": "Choice (you)",
            "Your partner's choice": "Choice (your partner)",
        }.get(heading, heading)
        counted = re.fullmatch(r"((?:How many|Whether|The share) .*) \((.*)\)", heading)
        if counted:
            return self._figure(self._stage(counted[2]), counted[1])
        if counted := re.fullmatch(r"((?:How many|Whether) .*) \((\w+)\)", heading):
            return self._figure(self._stage(counted[2]), counted[1])
        if single := re.fullmatch(r"(.*) \((.*?)(?: (\d+) of \d+)?\)", heading):
            return self._words(
                self._stage(single[1]), [self._who(single[2])[int(single[3] or 1) - 1]], "not asked"
            )[0]
        label, _, figure = heading.partition(", the ")
        return self._figure(self._stage(label) if figure else "action", figure or heading)

    def _figure(self, stage, heading):
        seats = self._among(heading)
        given = [value for seat in seats if (value := self.round.get(stage, seat)) is not None]
        words = self._words(stage, seats, None)
        if "in any order" in heading:
            return sorted(words)
        if "the same as you" in heading:
            return words.count(self._words(stage, [self.seat], None)[0])
        if heading.endswith("are asked"):
            return len(given)
        if not given and not re.search("How many|sum", heading):
            return "nobody is asked"
        if asked := re.fullmatch(r"(How many|Whether \w+|The share) .* chooses? (.*)", heading):
            return COUNTS[asked[1]]([passes(word, asked[2]) for word in words if word is not None])
        function = re.match(r"(?:The )?(\w+)", heading)[1]
        figure = FIGURES[function](given)
        return figure if function in ("sum", "average") else self._word(stage, figure)

    def _applies(self, case):
        """What stands outside brackets must hold, and so must one of the brackets, if any."""

        def holds(text):
            return all(self._fits(*each.rsplit(": ", 1)) for each in text.split("; ") if each)

        brackets = re.findall(r"\[(.*?)\]", case)
        return holds(case.partition("[")[0]) and (not brackets or any(map(holds, brackets)))

    def _own_part(self, html, tag, kind):
        """Instructions for several kinds of member have a heading for each."""
        for element in BeautifulSoup(html, "html.parser")(tag, class_=kind):
            heading = element.find_previous("h3")
            if not heading or self.seat in self._among(heading.text, with_own=True):
                yield element

    def _cells(self, table):
        top, *columns = table.thead("tr")
        corner = top.find(class_="corner")
        across = top("th")[-1].text
        wanted = [self._fits(across, cell.text) for cell in columns[0]("th")] if columns else [True]
        for row in table.tbody("tr"):
            if not corner or self._fits(corner.text, row.th.text):
                yield from (
                    number(td.text) for td, fits in zip(row("td"), wanted, strict=True) if fits
                )

    def _fits(self, heading, shown):
        true = self.value(heading)
        if isinstance(true, list):
            return same(shown, true)
        if " – " in shown:
            low, high = map(number, shown.split(" – "))
            return low <= true <= high
        each = numbers_in(shown) if heading == "Round" else re.split(", | or ", shown)
        return any(same(str(word), true) for word in each)

    def _stage(self, label):
        labels = {s.label or s.name.capitalize(): s.name for s in self.definition.stages}
        return labels.get(label, "action")

    def _words(self, name, seats, missing):
        values = (self.round.get(name, seat) for seat in seats)
        return [missing if value is None else self._word(name, value) for value in values]

    def _word(self, name, value):
        actions = next(stage for stage in self.definition.stages if stage.name == name).actions
        return dict(zip(actions.values, actions.labels, strict=False)).get(value, value)

    def _who(self, who):
        if who == "you":
            return [self.seat]
        names = {
            "neighbour": "neighbours",
            "your partner": "other members",
            "other member": "other members",
        }
        return self._among(names.get(who, who if who.startswith("member") else f"the role {who}"))

    def _among(self, text, with_own=False):
        everyone, roles = range(1, self.round.structure.players + 1), self.definition.seats
        if "neighbours" in text:
            return list(self.definition.neighbours[self.seat - 1])
        if listed := re.search(r"members? (\d.*)", text):
            return numbers_in(listed[1])
        seats = everyone
        if "another role" in text or "your role" in text:
            seats = [
                s
                for s in everyone
                if (roles[s - 1] == roles[self.seat - 1]) == ("your role" in text)
            ]
        elif role := re.search(r"the role (\w+)", text):
            seats = [seat for seat in everyone if roles[seat - 1] == role[1]]
        return [s for s in seats if s != self.seat or with_own or "yours included" in text]


def numbers_in(text):
    ranges = re.findall(r"(\d+)(?:–(\d+))?", text)
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]


def typed(true):
    return "-" if isinstance(true, str) else f"{true:.9f}"


def passes(word, test):
    if test.startswith("at least "):
        return word >= number(test.removeprefix("at least "))
    return any(same(each, word) for each in re.split(", | or ", test))


def same(shown, true):
    if isinstance(true, list):
        return all(map(same, sorted(shown.split(", ")), true))
    if isinstance(true, str) or not re.fullmatch(r"−?[\d.,]+", shown):
        return shown == true
    return abs(number(shown) - true) < 1e-4

"""The passages of a formula game's default instructions, and what they cannot state."""

from collections.abc import Iterator
from html import escape

from agents import Game
from agents.formulas.cases import game_uses
from coordlab.design import Block, Design
from coordlab.texts import wording_names as names
from coordlab.texts.formulas import conditions, draws, members, naming, network, plain, steps
from coordlab.texts.formulas.others import has_words
from coordlab.texts.formulas.payoff_tables import MOST_TABLES, NoTableError, tables_of
from coordlab.texts.formulas.quantities import guessed
from coordlab.texts.formulas.table_words import sides
from coordlab.texts.outline import blocks_are_marked

_MOST_LISTED = 30  # members whose neighbours are listed one by one
_NUMBERS_FIT = 36  # seats in a picture of the usual size
_MOST_TABLES_IN_ALL = 2 * MOST_TABLES


def members_passage(game: Game) -> str:
    sentences = [
        plain.say(
            "You play in a group of {group_size}, yourself included.", group_size=game.players
        )
    ]
    numbered = members.are_numbered(game)
    if numbered:
        sentences.append(plain.say("The members are numbered from 1 to {last}.", last=game.players))
    for role, seats in members.seats_by_role(game).items():
        own = {"count": len(seats), "role": names.role(role)}
        if numbered:
            own["numbers"] = plain.runs(seats)
            text = plain.say(
                "{count:Member|Members} {numbers} {count:has|have} the role {role}.", **own
            )
        elif len(seats) == 1:
            text = plain.say("One member has the role {role}.", **own)
        else:
            text = plain.say("{count} members have the role {role}.", **own)
        sentences.append(text)
    return plain.paragraph([*sentences, *_neighbours(game)])


def network_figure(game: Game, own: int | None) -> str:
    """The picture with its caption, or "" in a game without a network."""
    neighbours = game.structure.definition.neighbours
    if not neighbours:
        return ""
    caption = plain.say("Each circle is a member, and lines join neighbours.")
    if own and neighbours[own - 1]:
        caption = plain.say(
            "You are member {seat}, the filled circle. Your {count:neighbour is member|neighbours "
            "are members} {numbers}.",
            seat=own,
            count=len(neighbours[own - 1]),
            numbers=plain.runs(neighbours[own - 1]),
        )
    elif own:
        caption = plain.say(
            "You are member {seat}, the filled circle. You have no neighbour.", seat=own
        )
    svg = network.picture(neighbours, own, escape(plain.say("The members and their neighbours")))
    size = " large" if game.players > _NUMBERS_FIT or (game.players > 16 and not own) else ""
    return f'<figure class="network{size}">{svg}<figcaption>{escape(caption)}</figcaption></figure>'


def draws_passage(design: Design, block: Block) -> str:
    game, one_block = block.game, len(design.each_block) == 1
    each = (
        (naming.title(game, draw.name), draws.draw_sentences(game, draw, _rounds(block), one_block))
        for draw in game.structure.draws
    )
    return plain.html_list(each)


def stages_passage(block: Block) -> str:
    game = block.game
    each = [
        (naming.stage_title(stage), steps.stage_sentences(game, stage, _rounds(block)))
        for stage in game.structure.definition.stages
    ]
    stage, *later = game.structure.definition.stages
    if later or names.given(stage):
        return plain.html_list(each, "ol" if later else "ul")
    return plain.paragraph(each[0][1])


def feedback_passage(game: Game) -> str:
    """Whose choices are shown is told with each stage."""
    if not game.structure.feedback.points:
        return plain.paragraph([plain.say("You see your points only at the end of the study.")])
    results = plain.listed(map(names.result, game.results_shown))
    also = plain.say("You also see: {results}.", results=results) if results else ""
    return plain.paragraph([plain.say("After each round you see your own points."), also])


def counts_rounds_apart(design: Design, game: Game) -> bool:
    """Whether the rules count rounds within a block, while the pages count straight through."""
    return game_uses(game, "round") and len(design.each_block) > 1 and not blocks_are_marked(design)


def unstated(block: Block) -> Iterator[str]:
    """For the experimenter, in English."""
    game, lots, count = block.game, sides(block), 0
    for _, payoff in lots:
        if (guess := guessed(payoff)) and guess.figure and not has_words(guess.figure):
            yield "We have no words for the figure that people are asked to guess."
        try:
            count += len(tables_of(payoff, {}).grids)
        except NoTableError as reason:
            whose = f" of the role {payoff.game.role}" if payoff.game.role and lots[1:] else ""
            yield f"No table can state the payoff{whose}, because {reason}."
    if count > _MOST_TABLES_IN_ALL:
        yield f"The payoffs differ so much between seats that they would take {count} tables."
    for draw in game.structure.draws:
        try:
            draws.chance_sentences(game, draw, _rounds(block))
        except conditions.NoWordsError:
            if not names.about(draw):
                yield (
                    f"The chances of the draw {draw.name} cannot be put into words. "
                    f'It would be enough to give it a sentence: draws.{draw.name}.about = "...".'
                )
    for number, stage in enumerate(game.structure.definition.stages, 1):
        try:
            conditions.who_is_asked(game, stage, _rounds(block))
        except conditions.NoWordsError:
            if not names.about(stage):
                yield (
                    f"The `when` of stage {number} ({stage.name}) cannot be put into words. "
                    'It would be enough to give that stage a sentence: about = "...".'
                )


def _rounds(block: Block) -> range:
    return range(1, block.most_rounds + 1)


def _neighbours(game: Game) -> list[str]:
    neighbours = game.structure.definition.neighbours
    if not neighbours:
        return []
    shape = network.shape_of(neighbours)
    if shape == "ring":
        return [
            plain.say("They form a ring, in which each has two neighbours: one on either side.")
        ]
    if shape == "star":
        return [
            plain.say(
                "Member 1 is in the centre, and has all the others as neighbours. "
                "Each of the others has one neighbour: member 1."
            )
        ]
    if shape == "lattice":
        return [
            plain.say(
                "They form a square grid, in which each has four neighbours: left, right, above "
                "and below. At an edge, the grid goes on at the opposite edge."
            )
        ]
    if len(neighbours) > _MOST_LISTED and network.is_mutual(neighbours):
        return [plain.say("Every round's page shows you who your neighbours are.")]
    return [
        plain.say("The neighbours of member {seat}: {who}.", seat=seat, who=plain.runs(own) or "–")
        for seat, own in enumerate(neighbours, 1)
    ]

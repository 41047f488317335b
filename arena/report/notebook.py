"""A run or a record as a notebook cell's last value, and the games that such a display holds."""

from collections import Counter
from collections.abc import Sequence

from jiumoku.arena.rating.games import FORFEITS, PlayedGame
from jiumoku.arena.rating.results import Results
from jiumoku.arena.report.conclusion import forfeits_in
from jiumoku.arena.report.figures import counted, interval, percent, signed
from jiumoku.arena.report.page import games_page, run_page
from jiumoku.arena.report.series import in_words
from jiumoku.arena.report.terminal import describe
from jiumoku.arena.support.games import game_spec
from jiumoku.arena.support.text import TO_ASCII, printable
from jiumoku.envs.records import GameRecord

# A notebook keeps what it draws, so these bound its size, and the time to draw.
MOST_GAMES, MOST_ACTIONS = 100, 20_000
_MOST_PAIRED = 16  # players, for the tables that grow with their square


def in_brief(results: Results) -> str:
    if rating := results.ladder_rating():
        figure = f"{rating.name} rates {in_words(rating)}"
    elif not results.games:
        figure = ", ".join(results.names)
    elif len(results.names) == 2:
        score = results.score()
        limits = f"{percent(score.score_low)} to {percent(score.score_high)}"
        figure = f"{score.player} scores {percent(score.score)} ({limits}) against {score.opponent}"
    else:
        best, players = results.ratings()[0], len(results.names)
        figure = (
            f"{best.name} leads {players} players, at {signed(best.elo)} Elo ({interval(best)})"
        )
    if forfeits := len(forfeits_in(results)):
        figure += f", with {counted(forfeits, 'forfeit')}"
    games = f"{counted(len(results.games), 'game')} of {game_spec(results.game)}"
    return printable(f"<Results of {games}: {figure}>".translate(TO_ASCII))


def draw_run(results: Results) -> str:
    page = run_page(results, sample(results.games))
    if len(results.names) > _MOST_PAIRED and not results.level_elos:
        page.sections[:] = [s for s in page.sections if s not in ("cross-table", "pairings")]
    return page.embed(describe(results))


def draw_record(record: GameRecord) -> str:
    game = record.game()
    first, second = (record.players[seat] or game.colour_name(seat) for seat in (0, 1))
    title, played = f"{first} vs {second}", PlayedGame._from_record(record, 0, (0, 1))
    page = games_page(title, record.kind(**record.options), (first, second), [played])
    return page.embed(f"{printable(title)}\n{game}")


def sample(games: Sequence[PlayedGame]) -> list[int]:
    """The places of the first forfeit, which the page links to, and each pairing's first games."""
    forfeit = next((game for game in games if game.reason in FORFEITS), None)
    met, ranks = Counter[frozenset[int]](), []
    for game in games:
        ranks.append(-1 if game is forfeit else met[frozenset(game.players)] // 2)
        met[frozenset(game.players)] += 1
    chosen, actions = [], 0
    for place in sorted(range(len(games)), key=ranks.__getitem__)[:MOST_GAMES]:
        if actions < MOST_ACTIONS:
            chosen.append(place)
            actions += len(games[place].actions)
    return sorted(chosen)

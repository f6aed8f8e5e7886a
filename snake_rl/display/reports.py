"""The results of `evaluate`, as plain text."""

from typing import Any

from snake_rl.display.text import count


def _table(result: dict[str, Any], rows: list[tuple[str, str]]) -> str:
    search = (
        f"{result['simulations']:,} simulations a move" if result["simulations"] else "no search"
    )
    rows = [("agent", f"after {count(result['env_steps'])} steps of training, {search}"), *rows]
    return "\n".join(f"{name:<12} {value}" for name, value in rows)


def _rate(result: dict[str, Any], key: str) -> str:
    low, high = result[f"{key}_interval"]
    return f"{result[key]:.1%} (95% interval {low:.1%} to {high:.1%})"


def episodes_report(result: dict[str, Any]) -> str:
    per_win = result["steps_per_win"]
    rows = [
        ("episodes", f"{result['episodes']:,}"),
        ("wins", _rate(result, "win_rate")),
        ("time-outs", f"{result['timeout_rate']:.1%}"),
        ("mean score", f"{result['mean_score']:.2f}"),
        ("mean return", f"{result['mean_return']:.2f}"),
        ("mean length", f"{result['mean_length']:,.0f}"),
        ("steps a win", "-" if per_win is None else f"{per_win:,.0f}"),
    ]
    return _table(result, rows)


def match_report(result: dict[str, Any]) -> str:
    def tally(part: dict[str, Any]) -> str:
        games = f"{part['wins']:,} won, {part['draws']:,} drawn, {part['losses']:,} lost"
        return f"{_rate(part, 'score')}: {games}"

    rows = [
        ("opponent", result["opponent"]),
        ("games", f"{result['episodes']:,}, each after {result['opening']} random moves"),
        ("score", tally(result)),
        *((f"as {seat}", tally(part)) for seat, part in result["seats"].items()),
    ]
    return _table(result, rows)


def positions_report(result: dict[str, Any]) -> str:
    sets = result["sets"] if len(result["sets"]) > 1 else {}
    rows = [
        ("errors", f"{result['errors']:,} in {result['positions']:,} positions"),
        ("error rate", f"{result['error_rate']:.2%}" + ", the mean of the sets" * bool(sets)),
        *((f"  {name}", f"{rate:.2%}") for name, rate in sets.items()),
    ]
    return _table(result, rows)


def elo_report(result: dict[str, Any]) -> str:
    rows = [("steps", "   Elo  95% interval")]
    for row in result["elo"]:
        low, high = row["elo_interval"]
        rows.append((count(row["env_steps"]), f"{row['elo']:6.0f}  {low:.0f} to {high:.0f}"))
    return _table(result, rows)

"""Search guided by a network: PUCT, or Gumbel with sequential halving."""

import math
from functools import cache

import numpy as np

from snake_rl.arrays import Array, Bools, Floats, Ints
from snake_rl.games.game import Game, States
from snake_rl.networks.predictor import Predictor
from snake_rl.search.cache import CachedGuesser
from snake_rl.search.descent import FREE, GUMBEL_VISITS
from snake_rl.search.guidance import Guidance
from snake_rl.search.simulate import Roots, free_schedule, simulate
from snake_rl.search.tree import GUMBEL, PUCT, Rule
from snake_rl.search.verdict import Verdict, conclude, softmax

_NOISE_CONCENTRATION = 10.0  # alpha times the legal moves, as in AlphaZero's three games
_WIDEST = 16  # leaves that one tree offers in a round


@cache
def halving_schedule(candidates: int, simulations: int) -> Ints:
    """For each simulation, the visits that its move has had: the candidates take turns, and each
    phase drops the worse half (Karnin, Koren and Somekh, 2013)."""
    phases = max(1, math.ceil(math.log2(candidates)))
    wanted: list[int] = []
    visits = 0
    while len(wanted) < simulations:
        for _ in range(max(1, simulations // (phases * candidates))):
            wanted += [visits] * candidates
            visits += 1
        candidates = min(candidates, max(2, candidates // 2))
    return np.array(wanted[:simulations], np.int32)


class Search:
    """Each method takes unfinished games, and leaves them as they are."""

    def __init__(self, game: Game, predictor: Predictor, guidance: Guidance) -> None:
        self._game, self._guidance = game, guidance
        self._has_winner = game.spec.seats == 2
        self.guesser = CachedGuesser(game, predictor, guidance)

    def best(self, states: States, simulations: int, random: np.random.Generator) -> Verdict:
        """The strongest play: PUCT with no noise, or the bare network at 0 simulations.

        The leaves of a round depend on `simulations` alone, so one position is searched in batches
        too, and gets the same answer as it would among others.
        """
        legal, logits, guess = self._look(states)
        if not simulations:
            policy = softmax(logits * self._guidance.temperature, legal)
            action = policy.argmax(axis=1).astype(np.int32)
            return Verdict(action, policy, guess, np.zeros(len(states), np.bool_), simulations=0)
        # Where it is affordable, every move is tried once: no prior can then hide a win in one.
        schedules = np.array([[FREE], [0]], np.int32).repeat(simulations, axis=1)
        kind = (2 * legal.sum(axis=1) <= simulations).astype(np.int64)
        width = min(_WIDEST, math.ceil(simulations / 64))
        roots = Roots(states, legal, logits, guess, schedules, kind)
        return self._by_visits(roots, 0.0, width, random)

    def puct(
        self, states: States, simulations: int, noise_share: float, random: np.random.Generator
    ) -> Verdict:
        """For self-play: Dirichlet noise at the root, and a move drawn in proportion to visits."""
        legal, logits, guess = self._look(states)
        alpha = _NOISE_CONCENTRATION / legal.sum(axis=1, keepdims=True)
        noise = (random.gamma(alpha, size=legal.shape) + 1e-30) * legal
        noise /= noise.sum(axis=1, keepdims=True)
        priors = (1 - noise_share) * softmax(logits, legal) + noise_share * noise
        noisy = np.log(priors + 1e-30).astype(np.float32)
        roots = Roots(states, legal, noisy, guess, *free_schedule(len(states), simulations))
        return self._by_visits(roots, random.gumbel(size=legal.shape), 1, random)

    def gumbel(
        self,
        states: States,
        simulations: int,
        candidates: int,
        scale: float,
        random: np.random.Generator,
    ) -> Verdict:
        """For self-play with few simulations (Danihelka et al., 2022)."""
        legal, logits, guess = self._look(states)
        noise = random.gumbel(size=legal.shape).astype(np.float32)
        counts, kind = np.unique(np.minimum(legal.sum(axis=1), candidates), return_inverse=True)
        schedules = np.stack([halving_schedule(int(count), simulations) for count in counts])
        roots = Roots(states, legal, logits + noise, guess, schedules, kind)
        rule = self._rule(GUMBEL, scale)
        moves = simulate(self._game, self.guesser, roots, rule, 1, random)
        values = _completed(moves, logits, guess)
        weight = scale * (GUMBEL_VISITS + moves["visits"].max(axis=1, keepdims=True))
        return conclude(moves, values, logits + weight * values, noise, legal, self._has_winner)

    def _by_visits(
        self, roots: Roots, noise: Array | float, width: int, random: np.random.Generator
    ) -> Verdict:
        moves = simulate(self._game, self.guesser, roots, self._rule(PUCT), width, random)
        # The prior breaks ties, and decides if every move that was tried is lost.
        merit = np.log(moves["visits"] + 1e-3 * softmax(roots.logits, roots.legal) + 1e-30)
        values = _completed(moves, roots.logits, roots.guess)
        return conclude(moves, values, merit, noise, roots.legal, self._has_winner)

    def _look(self, states: States) -> tuple[Bools, Floats, Floats]:
        observation, legal = self._game.look(states)
        return legal, *self.guesser(states, observation)

    def _rule(self, kind: int, gumbel_scale: float = 0.0) -> Rule:
        guidance = self._guidance
        return Rule(
            kind=kind,
            exploration=float(guidance.exploration),
            untried_penalty=float(guidance.untried_penalty),
            gumbel_scale=float(gumbel_scale),
            discount=float(guidance.discount),
            proves=not self._game.has_chance,
            has_winner=self._has_winner,
        )


def _completed(moves: Array, logits: Floats, guess: Floats) -> Array:
    """The moves' values, with the untried at the mix of Danihelka et al.'s equation 33."""
    tried, visits = moves["visits"] > 0, moves["visits"].sum(axis=1)
    mean = (softmax(logits, tried) * moves["value"]).sum(axis=1)
    return np.where(tried, moves["value"], ((guess + visits * mean) / (1 + visits))[:, None])

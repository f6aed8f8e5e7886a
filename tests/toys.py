"""Tiny environments whose true values are known."""

from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import AECEnv

from snake_rl.games.game import ENDING, HEADER, NO_PLANES, SEAT, Ending, Game, Spec

NODE, WAITED = HEADER, HEADER + 1
END = -1
# For each node: what is seen, the seat, and for each legal move the next node and seat 0's reward.
CASES = {
    "delayed": [(0, 0, [(END, 0.3), (1, 0)]), (1, 0, [(2, 0)]), (2, 0, [(END, 1)])],
    "time_limit": [(0, 0, [(0, 0.1)])],
    # The last two look alike, so the move that is masked in one has a high value.
    "masked": [
        (0, 0, [(2, -4), (1, 0)]),
        (1, 0, [(END, 0), (END, 1)]),
        (1, 0, [(END, 0), (END, 1), (END, 3)]),
    ],
    "twice": [(0, 0, [(END, -1), (1, 0)]), (1, 0, [(END, -1), (2, 0)]), (2, 1, [(END, 1)])],
}


class Toy(Game):
    has_chance: ClassVar[bool] = False

    case: str

    @property
    def spec(self):
        return Spec((3,), NO_PLANES, actions=3, seats=2 if self.case == "twice" else 1)

    @property
    def state_size(self):
        return HEADER + 2

    def reset(self, states, which):
        states[which, ENDING:] = 0

    def step(self, states, action, reward):
        nodes, reward[:] = CASES[self.case], 0
        for game in np.flatnonzero(states[:, ENDING] == 0):
            state = states[game]
            node, gain = nodes[state[NODE]][2][action[game]]
            reward[game] = [gain, -gain][: reward.shape[1]]
            state[WAITED] += 1
            if node == END:
                state[ENDING] = Ending.TERMINAL
            else:
                state[NODE], state[SEAT] = node, nodes[node][1]
                state[ENDING] = Ending.TRUNCATED * (state[WAITED] == 3)

    def observe(self, states, observation, legal):
        table = np.array([(seen, len(moves)) for seen, _, moves in CASES[self.case]])
        seen, moves = table[states[:, NODE]].T[..., None]
        observation[:], legal[:] = 255 * (seen == np.arange(3)), moves > np.arange(3)

    def score(self, states):
        return states[:, NODE]

    def won(self, states):
        return np.zeros(len(states), bool)

    def text(self, state):
        return str(state)

    def picture(self, state):
        return np.zeros((1, 1, 3), np.uint8)


class Echo(gymnasium.Env):
    """One step: it shows one of two observations, and pays for saying which. Actions start at 5,
    and the last pays most but is masked."""

    action_space = Discrete(3, start=5)

    def __init__(self, space, samples):
        self.observation_space, self._samples = space, samples

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._shown = self.np_random.integers(2)
        return self._samples[self._shown], {"action_mask": np.int8([1, 1, 0])}

    def step(self, action):
        assert action in (5, 6)
        right = action - 5 == self._shown
        return self._samples[0], float(right), True, False, {"is_success": right}


class Brittle(gymnasium.Env):
    observation_space = action_space = Discrete(2)
    _steps = 0

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        self._steps += 1
        if self._steps > 100:
            raise ZeroDivisionError("the spring broke")
        return 0, 0.0, False, False, {}


gymnasium.register("Brittle-v0", Brittle)


class Signal(AECEnv):
    """The speaker sees a bit and says one of two words; the listener hears it and has three
    guesses. Both are paid if the guess is the bit."""

    possible_agents: ClassVar = ["speaker", "listener"]

    def observation_space(self, agent):
        return Box(-9, 9, (1,)) if agent == "speaker" else Discrete(2)

    def action_space(self, agent):
        return Discrete(2 if agent == "speaker" else 3)

    def reset(self, seed=None, options=None):
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._bit, self.agents = self._random.integers(2), list(self.possible_agents)
        self.infos = {agent: {} for agent in self.agents}
        self.truncations = dict.fromkeys(self.agents, False)
        self._announce("speaker", 0, over=False)

    def observe(self, agent):
        return np.float32([2 * self._bit - 1]) if agent == "speaker" else self._word

    def step(self, action):
        assert self.action_space(self.agent_selection).contains(action)
        if self.agent_selection == "speaker":
            self._word = action
            self._announce("listener", 0, over=False)
        else:
            self._announce("speaker", int(action == self._bit), over=True)

    def _announce(self, agent, reward, over):
        self.agent_selection = agent
        self.rewards = dict.fromkeys(self.agents, reward)
        self.terminations = dict.fromkeys(self.agents, over)

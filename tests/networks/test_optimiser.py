import math

import torch
from hypothesis import given
from hypothesis import strategies as st

from snake_rl.config.compose import compose
from snake_rl.networks.optimiser import Optimiser


def optimiser(parameters, *overrides):
    return Optimiser(compose([f"optimiser.{each}" for each in overrides]).optimiser, parameters)


def test_without_preconditioning_it_is_torch_s_adam_with_clipping():
    torch.manual_seed(0)
    theirs = {"weight": torch.randn(3, 4), "bias": torch.randn(3)}
    ours = optimiser(theirs, "precondition=false", "beta1=0.8", "beta2=0.9", "max_gradient_norm=4")
    adam = torch.optim.Adam(theirs.values(), lr=0.1, betas=(0.8, 0.9))
    for _ in range(30):
        for parameter in theirs.values():
            parameter.grad = torch.randn_like(parameter)
        ours.step([parameter.grad for parameter in theirs.values()], 0.1)
        torch.nn.utils.clip_grad_norm_(theirs.values(), 4)
        adam.step()
    torch.testing.assert_close(ours.parameters, theirs)


def test_preconditioning_solves_a_badly_conditioned_problem_that_adam_does_not():
    torch.manual_seed(0)
    left, right = (
        torch.linalg.qr(torch.randn(n, n)).Q * torch.logspace(0, -1.5, n) for n in (6, 9)
    )
    target = torch.randn(6, 9)

    def distance(precondition):
        solver = optimiser({"w": torch.zeros(6, 9)}, f"precondition={precondition}")
        for step in range(400):
            error = solver.parameters["w"] - target
            solver.step([left @ left.T @ error @ right @ right.T], 0.05 * (1 - step / 400))
        return error.norm()

    assert distance(True) < distance(False) / 3


def test_a_gradient_that_is_not_finite_changes_nothing():
    solver = optimiser({"w": torch.ones(2, 2)})
    assert math.isnan(solver.step([torch.full((2, 2), math.nan)], 1))
    assert solver.parameters["w"].tolist() == [[1, 1], [1, 1]]
    assert solver.state()["steps"] == 0


def test_zero_gradients_and_sides_too_long_to_rotate_are_fine():
    solver = optimiser({"dead": torch.ones(4, 4), "wide": torch.zeros(2, 2000)})
    for _ in range(3):
        solver.step([torch.zeros(4, 4), torch.ones(2, 2000)], 0.1)
    assert (solver.parameters["dead"] == 1).all()
    assert (solver.parameters["wide"] < 0).all()


@given(st.integers(0, 999), st.integers(1, 3))
def test_steps_stay_near_the_rate_while_the_basis_rests_on_few_gradients(seed, rank):
    generator = torch.Generator().manual_seed(seed)
    solver = optimiser({"w": torch.zeros(16, 24)})
    for _ in range(45):
        before = solver.parameters["w"].clone()
        rows, columns = (torch.randn(n, rank, generator=generator) for n in (16, 24))
        solver.step([rows @ columns.T], 1)
        assert (solver.parameters["w"] - before).square().mean().sqrt() < 2

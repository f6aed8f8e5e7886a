_target_: tests.toys.Toy

case: delayed

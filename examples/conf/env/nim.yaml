_target_: my_project.nim.Nim

stones: 10

_target_: my_project.tanh.Tanh

width: 32

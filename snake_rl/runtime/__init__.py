"""The worker, the learner, and the two ways to run them: in one process, or on Ray."""

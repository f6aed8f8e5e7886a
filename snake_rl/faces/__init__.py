"""Our games in the forms that Gymnasium, PettingZoo and RLlib take."""

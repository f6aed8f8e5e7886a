"""RLlib's algorithms, on our games and networks, behind our driver."""

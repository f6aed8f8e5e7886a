"""Tree search over many games at once. Nothing here names a game or imports torch."""

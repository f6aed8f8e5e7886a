"""One module for each algorithm, and the behaviours and maths that they share."""

"""Whether the analysis of a sketch gives the answers of all cells, through the calls that the README shows."""

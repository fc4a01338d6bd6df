"""The tables and figures of the two papers, which `cgli reproduce` makes."""

"""ProPara: what happens to each entity at each step, and where it is."""

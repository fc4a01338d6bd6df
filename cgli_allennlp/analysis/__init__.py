"""From raw text, through the three models, to one Analysis."""

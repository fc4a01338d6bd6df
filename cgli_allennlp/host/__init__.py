"""Makes AllenNLP 2.10.1 run on current libraries. The only code that patches anything."""

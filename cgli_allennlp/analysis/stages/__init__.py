"""One stage in each file. `analysis.pipeline` lists them in order."""

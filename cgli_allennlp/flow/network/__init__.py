"""The layers of the flow model, in the order in which it runs them: encoder, tagger, linker and fillers."""

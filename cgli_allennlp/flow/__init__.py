"""The flow task: what each action of a set of instructions takes, and where its result is."""

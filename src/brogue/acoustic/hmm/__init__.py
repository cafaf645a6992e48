"""The shape of the hidden Markov models: units in context, their tied states and durations."""

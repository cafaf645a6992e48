"""Training the neural scorer. Everything here needs the `neural` extra."""

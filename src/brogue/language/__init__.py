"""What may be said: grammars and n-grams, and the word automata that they become."""

"""The English words for numbers."""

DIGIT_WORDS = tuple("zero one two three four five six seven eight nine".split())
DIGIT_NAMES = dict(zip("0123456789", DIGIT_WORDS, strict=True))
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
# All that a string of digits is said with.
STRING_WORDS = frozenset([*DIGIT_WORDS, "oh", "nought", "double", "triple"])

"""What makes a string of digits a payment card's number."""

USUAL_LENGTH = 16
SHORTEST, LONGEST = 13, 19
# Other lengths are issued only under these prefixes: Visa's old cards, Diners Club, American
# Express, and the long numbers of Visa, Maestro, Discover, JCB and UnionPay.
PREFIXES = {
    13: ("4",),
    14: ("30", "36", "38", "39"),
    15: ("34", "37"),
    19: ("35", "4", "50", "56", "57", "58", "6"),
}


def passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(product // 10 + product % 10 for product in weighted) % 10 == 0


def is_card(digits: str) -> bool:
    """One number in ten passes the Luhn check by chance, so its length must fit its issuer too."""
    fits = len(digits) == USUAL_LENGTH or digits.startswith(PREFIXES.get(len(digits), ()))
    return fits and passes_luhn(digits)


def is_whole_card(digits: str) -> bool:
    """Whether a caller who has said this much has almost surely finished."""
    return len(digits) > SHORTEST and is_card(digits)

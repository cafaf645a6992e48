"""The words that callers give as examples of letters: "b as in bravo", "b for boy"."""

from functools import cache
from importlib.resources import files
from itertools import groupby

# Each letter's NATO word comes first, and then the commonest of the others.
_WORDS = """
    alpha, apple, adam, america, andrew, able, alice, australia, ant, animal, anna, africa, albert,
    alex, airplane, amsterdam, arthur, april, arrow, agra, bravo, boy, bob, ball, baker, bombay,
    bat, banana, book, bird, blue, baby, ben, brian, boston, bangalore, bear, butter, bed, box,
    brother, charlie, cat, charles, calcutta, canada, car, china, chennai, cow, cake, cookie,
    chicago, carol, coffee, candy, california, camel, cup, computer, chris, delta, dog, david,
    delhi, denmark, daniel, doctor, door, dad, duck, donald, dollar, diamond, dinosaur, dallas,
    dance, doll, donkey, dragon, day, echo, elephant, edward, egg, england, easy, eagle, elizabeth,
    eddie, emma, elmo, eric, earth, europe, east, elevator, engine, ear, egypt, foxtrot, frank, fox,
    fish, france, freddie, father, fred, flower, fire, food, friend, family, florida, fan, frog,
    football, foot, fun, finger, golf, george, girl, goat, goa, good, germany, green, gary, game,
    grape, gold, garden, giraffe, georgia, gorilla, guitar, grace, gun, gate, hotel, henry, harry,
    house, horse, hat, happy, hyderabad, home, hello, helen, heart, hand, hospital, hen, honey,
    holland, hot, harold, hawaii, india, ice, ida, igloo, indigo, ice cream, italy, ink, ian, isaac,
    indiana, island, idaho, iron, insect, isabel, item, ireland, ivan, irene, juliet, john, jack,
    japan, james, july, jug, joker, joe, jane, jump, juice, jelly, jam, joseph, jungle, jacket,
    julia, june, jet, kilo, king, kite, kevin, kangaroo, kenya, kitten, kerala, key, kitchen, karen,
    kate, kansas, kind, kid, ken, kelly, korea, kiss, koala, lima, lion, london, larry, love, lemon,
    lincoln, lucy, lamp, light, leaf, lake, linda, lady, laura, lucky, letter, luke, lamb, lizard,
    mike, mary, mother, monkey, mango, michael, mumbai, man, moon, money, mouse, mom, mark, max,
    monday, madras, mexico, milk, maria, november, nancy, nose, norway, nest, nora, night, nelly,
    nick, norman, nurse, nut, net, north, nepal, nathan, neil, oscar, orange, ocean, oliver, owl,
    open, octopus, ohio, olive, otter, onion, oven, office, oil, ox, october, oxford, oregon, opera,
    ostrich, papa, peter, paul, parrot, paris, pen, pakistan, pig, pizza, puppy, pencil, penguin,
    purple, pineapple, panda, pink, patrick, potato, people, police, quebec, queen, question, quick,
    quiet, qatar, quality, quarter, quilt, quack, quail, quiz, queensland, quarterback, quest,
    romeo, robert, rabbit, roger, red, rose, richard, russia, rain, rat, river, rainbow, ring, rome,
    run, road, robot, ralph, rachel, radio, sierra, sam, sugar, sun, snake, singapore, samuel,
    sydney, star, smith, steve, sally, sarah, susan, school, sunday, simon, spain, sand, ship,
    tango, tom, tiger, thomas, tommy, texas, table, tree, turtle, toy, train, tim, time, taxi, tony,
    tomato, tokyo, telephone, uniform, umbrella, uncle, union, unicorn, utah, under, united, unit,
    university, uganda, ukraine, universe, ursula, uruguay, victor, victory, van, victoria, violin,
    violet, vincent, virginia, voice, vegetable, village, venus, video, valentine, vanilla, vase,
    volcano, vegas, vote, whiskey, william, water, watch, washington, window, walter, white, wolf,
    world, whale, wind, winter, wood, walrus, wall, wagon, willy, woman, watermelon, x ray,
    xylophone, xerox, xavier, xenon, yankee, yellow, young, yak, yes, york, yoga, yesterday, year,
    yarn, yard, yogurt, yemen, yacht, yam, zulu, zebra, zoo, zip, zinc, zimbabwe, zoom, zurich,
    zipper, zone, zeus, zach, zoe, zambia
"""
EXAMPLES = {
    letter.upper(): list(words)
    for letter, words in groupby(map(str.strip, _WORDS.split(",")), lambda word: word[0])
}


def other_examples(letter: str) -> list[str]:
    """Garbage fits any word, but so loosely that letters would take the place of its syllables."""
    return [word for word in _common_words().get(letter, ()) if word not in EXAMPLES[letter]]


@cache
def _common_words() -> dict[str, list[str]]:
    words = files("brogue").joinpath("data/common-words.txt").read_text().split()
    return {letter.upper(): list(group) for letter, group in groupby(words, lambda word: word[0])}

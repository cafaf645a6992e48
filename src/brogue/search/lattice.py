"""The record that tokens leave behind, and the best distinct word strings in it.

A link is either an event on one path (a word, a word boundary, entry into a state) or a merge:
two paths met at a node, and the `competitor` lost by `cost`. Links point only to earlier links.
Whatever follows a merge could follow either path, so no alternative within the beam is lost.
"""

import numpy as np

from brogue.search.graph.graph import NO_WORD
from brogue.util.compiled import kernel

NO_LINK = -1
BOUNDARY, UNMARKED = -1, -2  # any other mark is the tied state entered
_FIELDS = ("previous", "competitor", "word", "mark", "frame")
LINK = np.dtype([*((name, "i4") for name in _FIELDS), ("cost", "f4")], align=True)


@kernel
def prune(links: np.ndarray, ends: np.ndarray, beam: float) -> np.ndarray:
    """The links on paths to `ends` that are within `beam` of the best. Renumbers `ends`."""
    slack = np.empty(len(links), np.float32)
    numbers = np.empty(len(links), np.int32)
    for index in range(len(links)):
        slack[index] = np.inf
    for end in ends:
        slack[end] = 0
    count = 1
    for index in range(len(links) - 1, 0, -1):
        link = links[index]
        if slack[index] < np.inf:
            count += 1
            slack[link.previous] = min(slack[link.previous], slack[index])
            if link.competitor != NO_LINK and slack[index] + link.cost < beam:
                slack[link.competitor] = min(slack[link.competitor], slack[index] + link.cost)

    kept = np.empty(count, links.dtype)
    kept[0], numbers[0], count = links[0], 0, 1
    for index in range(1, len(links)):
        link = links[index]
        if slack[index] == np.inf:
            continue
        if link.competitor != NO_LINK and not slack[index] + link.cost < beam:
            numbers[index] = numbers[link.previous]
            continue
        kept[count] = link
        kept[count].previous = numbers[link.previous]
        if link.competitor != NO_LINK:
            kept[count].competitor = numbers[link.competitor]
        numbers[index] = count
        count += 1
    for index in range(len(ends)):
        ends[index] = numbers[ends[index]]
    return kept[:count]


@kernel
def best_strings(
    links: np.ndarray, most: int, garbage: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best path for each of the `most` best word strings that end at the last link.

    Returns the paths' events end to end, each path backwards, then their lengths and what each
    costs beyond the best. Every link keeps its own best strings, told apart by a hash
    that leaves out the word `garbage`.
    """
    sizes = np.empty(len(links), np.int32)
    extra = np.empty((len(links), most), np.float32)
    hashes = np.empty((len(links), most), np.int64)
    origin = np.empty((len(links), most), np.int64)  # the entry before, as link * most + rank
    sizes[0], extra[0, 0], hashes[0, 0] = 1, 0, 1
    for index in range(1, len(links)):
        link = links[index]
        competitors = 0 if link.competitor == NO_LINK else sizes[link.competitor]
        ours = theirs = size = 0
        while size < most and (ours < sizes[link.previous] or theirs < competitors):
            if theirs == competitors or (
                ours < sizes[link.previous]
                and extra[link.previous, ours] <= extra[link.competitor, theirs] + link.cost
            ):
                source, rank, margin = link.previous, ours, 0.0
                ours += 1
            else:
                source, rank, margin = link.competitor, theirs, link.cost
                theirs += 1
            string = hashes[source, rank]
            if link.competitor == NO_LINK and link.word != NO_WORD and link.word != garbage:
                string = (string ^ (string >> 29)) * 0x5851F42D4C957F2D + link.word + 1
            seen = False
            for earlier in range(size):
                seen |= hashes[index, earlier] == string
            if not seen:
                extra[index, size], hashes[index, size] = extra[source, rank] + margin, string
                origin[index, size] = source * most + rank
                size += 1
        sizes[index] = size

    last = len(links) - 1
    events = np.empty(len(links) * sizes[last], links.dtype)
    lengths = np.zeros(sizes[last], np.int32)
    count = 0
    for path in range(sizes[last]):
        index, rank = last, path
        while index:
            if links[index].competitor == NO_LINK:
                events[count] = links[index]
                events[count].cost += extra[index, rank]
                count += 1
                lengths[path] += 1
            index, rank = origin[index, rank] // most, origin[index, rank] % most
    return events[:count], lengths, extra[last, : sizes[last]]

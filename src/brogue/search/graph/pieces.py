"""Cut words in two, so that no piece depends on both of a word's neighbours.

Only a word's last two units can see the next word. The rest, its front, is settled once the unit
before the word is known. Those two, its back, have one form for each unit that may follow.
"""

from dataclasses import dataclass

import numpy as np

from brogue.acoustic.hmm.context import CENTRE, RIGHT, RIGHT_2, contexts_of
from brogue.acoustic.hmm.tree import ContextTree
from brogue.util.ragged import Ragged, distinct, members, offsets_of


@dataclass(frozen=True)
class Pieces:
    fronts: Ragged  # tied states, for each word as it was asked for
    back: np.ndarray  # for each word; words whose backs never differ share a number
    back_states: Ragged  # tied states, in row back * len(rights) + the index of the next unit
    last_unit: np.ndarray  # for each back. The last back is empty: it is what precedes a start.


def cut_words(
    tree: ContextTree,
    pronunciations: Ragged,
    pronunciation: np.ndarray,
    left: np.ndarray,
    rights: np.ndarray,
) -> Pieces:
    """Cut each of these pronunciations after its unit `left`, for any next unit in `rights`."""
    nothing = len(tree.units)
    lengths = pronunciations.lengths[pronunciation]
    contexts = _contexts_after(left, pronunciations, pronunciation, nothing)
    ends = offsets_of(lengths)[1:]
    remaining = np.repeat(ends, lengths) - np.arange(len(contexts))
    front_units = Ragged.from_padded(tree.states(contexts[remaining > 2]))
    fronts = Ragged(front_units.values, front_units.offsets[offsets_of(np.maximum(lengths - 2, 0))])

    last, last_forms = _forms(tree, contexts[ends - 1], RIGHT, rights)
    earlier = np.full(len(lengths), -1)
    earlier[lengths > 1], earlier_forms = _forms(tree, contexts[remaining == 2], RIGHT_2, rights)
    example, back = distinct(earlier + 1, last)
    backs = [
        earlier_forms[np.append(earlier[example], -1)],
        last_forms[np.append(last[example], -1)],
    ]
    back_states = np.concatenate(backs, axis=2)
    return Pieces(
        fronts=fronts,
        back=back,
        back_states=Ragged.from_padded(back_states.reshape(-1, back_states.shape[2])),
        last_unit=np.append(contexts[ends[example] - 1, CENTRE], nothing),
    )


def _contexts_after(
    left: np.ndarray, pronunciations: Ragged, pronunciation: np.ndarray, nothing: int
) -> np.ndarray:
    """Contexts of the words' units, with nothing yet on the right."""
    offsets = offsets_of(pronunciations.lengths[pronunciation] + 1)
    in_word = np.ones(offsets[-1], bool)
    in_word[offsets[:-1]] = False
    units = np.empty(offsets[-1], np.int16)
    units[in_word], units[~in_word] = (
        pronunciations.values[members(pronunciations.offsets, pronunciation)[1]],
        left,
    )
    starts_word = ~in_word | np.roll(~in_word, 1)
    return contexts_of(Ragged(units, offsets), starts_word, nothing)[in_word]


def _forms(
    tree: ContextTree, contexts: np.ndarray, slot: int, rights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each context's row in a table of its states for every right neighbour. Row -1 is empty."""
    example, group = distinct(*contexts.T)
    filled = np.repeat(contexts[example], len(rights), axis=0)
    filled[:, slot] = np.tile(rights, len(example))
    states = tree.states(filled)
    table = states.reshape(len(example), len(rights) * states.shape[1])
    # The tree ignores most of a context, so most rows are alike. Compare each as one value.
    whole_rows = table.view(np.dtype((np.void, table.shape[1] * table.itemsize))).ravel()
    _, kept, alike = np.unique(whole_rows, return_index=True, return_inverse=True)
    forms = np.concatenate([table[kept], np.full((1, table.shape[1]), -1, np.int32)])
    return alike[group], forms.reshape(len(forms), len(rights), -1)

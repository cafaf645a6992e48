"""From transcribed recordings to a polyphone model."""

import logging
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from brogue import audio
from brogue.corpus import Utterance
from brogue.errors import BrogueError, some
from brogue.estimate.shard import unaligned
from brogue.lexicon import Lexicon
from brogue.model import Model
from brogue.train.phones.front_end import fit_normalisation, store_statics
from brogue.train.phones.monophones import flat_model, train_monophones
from brogue.train.phones.settings import Settings
from brogue.train.phones.stage import Stage
from brogue.train.phones.tying import count_contexts, tie_states
from brogue.workspace import Workspace, identity

log = logging.getLogger(__name__)


def train_phones(
    utterances: Sequence[Utterance],
    workspace: Workspace,
    *,
    lexicon: Lexicon | None = None,
    sample_rate: int | None = None,
    settings: Settings | None = None,
) -> Model:
    """Train a model, carrying on from `workspace`'s steps. The lexicon defaults to English."""
    lexicon, settings = lexicon or Lexicon(english=True), settings or Settings()
    spelled = lexicon.resolved(word for utterance in utterances for word in utterance.words)
    utterances = sorted(utterances, key=lambda utterance: zlib.crc32(ascii(utterance.id).encode()))
    rate = sample_rate or 16000
    steps = workspace.inside(identity(utterances), rate, settings.vtln)
    front_end = steps.step("front-end", partial(fit_normalisation, utterances, rate, settings))
    stage = Stage(flat_model(front_end, spelled), store_statics(utterances, front_end, workspace))
    steps = steps.inside(spelled)
    stage = stage.then(steps, "monophones", train_monophones)
    steps = steps.inside(settings)
    first = replace(settings, states=None, gaussians=4)
    stage = stage.then(steps, "first contexts", partial(count_contexts, settings=first))
    stage = stage.then(
        steps, "first tree", lambda s: tie_states(s, first).reestimated(3).realigned()
    )
    stage = stage.then(steps, "contexts", partial(count_contexts, settings=settings))
    stage = stage.then(steps, "tree", lambda s: tie_states(s, settings).reestimated(4))
    stage = stage.then(steps, "mixtures", lambda s: s.realigned().reestimated(4))
    if lost := unaligned(stage.shards):
        log.warning("%d left out: %s", len(lost), some(lost))
    return replace(stage.model, lexicon=lexicon)

"""Users' models hold these names. Add to them, and never change or remove one."""

import brogue.studies.accents.ensemble  # noqa: F401 (it registers its class)
from brogue.util import storage

STORED = {
    "Branch": "question yes no",
    "Calibration": "weights",
    "ContextTree": "roots skippable",
    "Durations": "stay leave",
    "Ensemble": "members classifier about",
    "Lexicon": "entries english",
    "LogMel": "",
    "LpcCepstra": "sample_rate order stride subtracts_mean usual_mean",
    "Mfcc": "sample_rate usual_mean voice projection",
    "Mixtures": "offsets weights means variances",
    "Model": "front_end tree durations scorer lexicon tuning calibration about tree_statistics "
    "speaker_adaptive",
    "Network": "onnx state_count parameter_count stride chunk delay live",
    "PerceptualCepstra": "sample_rate order stride subtracts_mean usual_mean usual_variance "
    "projection",
    "PolyphoneCounts": "contexts uses gaussians shares",
    "Pronunciation": "phones cost",
    "Question": "name slot members",
    "Ragged": "values offsets",
    "Transformed": "inner transform",
    "TreeStatistics": "codebooks questions counts",
    "Tuning": "acoustic_scale duration_scale word_cost silence_cost beam max_active lattice_beam "
    "margins",
}


def test_every_stored_class_and_field_keeps_its_name():
    written = {
        form.name: {form.fields.get(field, field) for field in cls.__match_args__}
        for cls, form in storage._FORMS.items()
    }
    lost = {name: set(fields.split()) - written[name] for name, fields in STORED.items()}
    assert not any(lost.values()), lost

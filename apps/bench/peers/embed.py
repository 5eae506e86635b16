"""Inference in PyTorch for the embed benchmark: as a plain script would have it, or the fastest of several set-ups."""

import itertools
import sys
import warnings
from pathlib import Path

import torch
from serve import serve, timed

sys.path.append(str(Path(__file__).parents[3] / "packages/models/reference"))
from pytorch_models import Model, channels_first

torch.set_num_threads(1)
torch.set_grad_enabled(False)
warnings.simplefilter("ignore")


def make_pass(spec, rows, batch, channels_last=False, onednn=True, frozen=False):
    """Embeds `rows` bursts, `batch` at a time. Freezing folds batch normalisation and fuses what it can."""
    layout = torch.channels_last if channels_last else torch.contiguous_format
    model = Model(spec, as_images=channels_last).eval().to(memory_format=layout)
    parts = channels_first(torch.randn(rows, *spec["inputShape"]), channels_last).contiguous(memory_format=layout).split(batch)
    extract = torch.jit.freeze(torch.jit.trace(model.extractor, parts[0])) if frozen else model.extractor

    def run():
        torch.backends.mkldnn.enabled = onednn
        with torch.inference_mode():
            for part in parts:
                model.head(extract(part))

    return run


def prepare(spec, rows, at_once):
    """The tuned pass may cut a large batch into pieces that fit the cache."""
    global passes
    choices = itertools.product({min(at_once, 16), min(at_once, 64)}, [False, True], [False, True])
    candidates = [dict(batch=batch, channels_last=a, onednn=b, frozen=True) for batch, a, b in choices]
    trials = [make_pass(spec, min(rows, 128), **options) for options in candidates]
    times = [min(timed(trial) for _ in range(4)) for trial in trials]
    options = candidates[times.index(min(times))]
    passes = dict(stock=make_pass(spec, rows, at_once), tuned=make_pass(spec, rows, **options))


def pass_time(name):
    return timed(passes[name])


serve(prepare, pass_time)

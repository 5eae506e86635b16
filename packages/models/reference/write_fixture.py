"""Writes src/fixtures/pytorch.json: what PyTorch, in float64, makes of inputs that the tests can generate too."""

import json
import re
from pathlib import Path

import torch
from pytorch_models import Model, channels_first

torch.set_default_dtype(torch.float64)
STEPS, SCHEDULE_STEPS, LEARNING_RATE, SAMPLES = 3, 10, 0.002, 12


def spec(network, shape, loss, joint):
    return dict(network=network, inputShape=shape, loss=loss, classes=3, jointOva=joint)


CASES = [
    (spec(dict(kind="adsb-cnn"), [32, 32, 3], dict(kind="aam", s=3, m=1), False), 64),
    (spec(dict(kind="adsb-cnn"), [32, 32, 3], dict(kind="softmax"), True), 3),
    (spec(dict(kind="resnet1d", width=4), [90, 2], dict(kind="softmax"), False), 16),
    (spec(dict(kind="resnet1d", width=3), [45, 2], dict(kind="asoftmax", s=2), True), 6),
    (spec(dict(kind="resnet1d", width=16), [512, 2], dict(kind="aam", s=10, m=0.5), False), 32),
    (spec(dict(kind="residual", layout="image"), [90, 2], dict(kind="softmax"), False), 16),
    (spec(dict(kind="residual", layout="channels"), [45, 2], dict(kind="softmax"), False), 6),
]


def pattern(count, salt):
    """Integers from 0 to 65520 that look random. `pattern` in src/pytorch.test.ts is the same."""
    i = torch.arange(count) + 1009 * salt
    return (i % 65521 * (i % 251 + 7919) % 65521 * (i % 65521 + 31)) % 65521


def centred(shape, salt):
    return ((pattern(torch.Size(shape).numel(), salt) - 32760) / 32768).view(shape)


def named_tensors(model):
    """Views of the weights under our names and in our layout, with their gradients."""
    for name, tensor in model.state_dict(keep_vars=True).items():
        if "num_batches" not in name:
            name = re.sub(r"\.0\.", ".", re.sub(r"\.1\.", ".norm.", name.removeprefix("extractor.")))
            is_dense = name in ("dense.weight", "ova.weight") or (name == "head.weight" and model.head.bias is not None)
            yield name, *((t.detach().T if is_dense and t is not None else t) for t in (tensor.data, tensor.grad))


def set_weights(model):
    for salt, (name, tensor, _) in enumerate(sorted(named_tensors(model), key=lambda entry: entry[0])):
        is_positive = name.endswith(("norm.weight", "running_var"))
        scale = 1 / 64 if name == "dense.weight" else 1 / 8
        tensor.copy_(centred(tensor.shape, salt) * scale + is_positive)


class GivenDropout(torch.nn.Module):
    salt = 0

    def forward(self, x):
        if not self.training:
            return x
        bits = (pattern(x.numel() // 8, self.salt)[:, None] >> torch.arange(8)) & 1
        return 2 * x * bits.view(-1, len(x)).T


def summary(tensor):
    """Evenly spaced values, then the root mean square."""
    flat = tensor.detach().flatten()
    values = [*flat[torch.arange(SAMPLES) * len(flat) // SAMPLES].tolist(), flat.square().mean().sqrt().item()]
    return [float(f"{value:.7g}") for value in values]


def one_cycle(parameters):
    optimizer = torch.optim.Adam(parameters)
    return optimizer, torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, total_steps=SCHEDULE_STEPS)


def run(spec, batch):
    model = Model(spec)
    dropout = model.extractor.dropout = GivenDropout()
    set_weights(model)
    bursts = lambda step: channels_first(centred([batch, *spec["inputShape"]], 100 + step))
    labels = torch.arange(batch) % spec["classes"]

    _, features, logits = model.eval()(bursts(0), labels)
    result = dict(spec=spec, batch=batch, inference=dict(features=summary(features), logits=summary(logits)), losses=[])
    optimizer, schedule = one_cycle(model.train().parameters())
    for step in range(STEPS):
        dropout.salt = 200 + step
        optimizer.zero_grad()
        loss = model(bursts(step), labels)[0]
        loss.backward()
        if step == 0:
            result["gradients"] = {name: summary(grad) for name, _, grad in named_tensors(model) if grad is not None}
        optimizer.step()
        schedule.step()
        result["losses"].append(loss.item())
    return dict(result, weights={name: summary(tensor) for name, tensor, _ in named_tensors(model)})


def schedule_values():
    optimizer, schedule = one_cycle([torch.zeros(1, requires_grad=True)])
    for _ in range(SCHEDULE_STEPS):
        yield dict(learningRate=optimizer.param_groups[0]["lr"], beta1=optimizer.param_groups[0]["betas"][0])
        optimizer.step()
        schedule.step()


fixture = dict(about=f"Written by reference/write_fixture.py with PyTorch {torch.__version__}.", peak=LEARNING_RATE)
fixture.update(schedule=list(schedule_values()), cases=[run(*case) for case in CASES])
(Path(__file__).parents[1] / "src/fixtures/pytorch.json").write_text(json.dumps(fixture, separators=(",", ":")) + "\n")

"""The networks and losses of @radioprint/models in PyTorch: the reference for its tests, and the peer of its benchmarks."""

import math

import torch
from torch import nn
from torch.nn import functional as F


def channels_first(bursts, as_images=False):
    """With `as_images`, I/Q becomes an image of one row, which lets PyTorch use its channels-last kernels."""
    bursts = bursts.movedim(-1, 1)
    return bursts.unsqueeze(2) if as_images and bursts.dim() == 3 else bursts


def normalized_convolution(inputs, outputs, size, stride, as_images):
    if as_images:
        return nn.Sequential(nn.Conv2d(inputs, outputs, (1, size), (1, stride), (0, size // 2), bias=False), nn.BatchNorm2d(outputs))
    return nn.Sequential(nn.Conv1d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm1d(outputs))


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride, as_images):
        super().__init__()
        self.conv1 = normalized_convolution(inputs, outputs, 3, stride, as_images)
        self.conv2 = normalized_convolution(outputs, outputs, 3, 1, as_images)
        self.shortcut = nn.Identity() if stride == 1 else normalized_convolution(inputs, outputs, 1, stride, as_images)

    def forward(self, x):
        return (self.conv2(self.conv1(x).relu_()) + self.shortcut(x)).relu_()


class ResNet(nn.Module):
    def __init__(self, width, as_images):
        super().__init__()
        self.feature_size = 8 * width
        self.stem = normalized_convolution(2, width, 7, 2, as_images)
        self.pool = nn.MaxPool2d((1, 3), (1, 2), (0, 1)) if as_images else nn.MaxPool1d(3, 2, 1)
        self.block1 = Block(width, width, 1, as_images)
        self.block2 = Block(width, 2 * width, 2, as_images)
        self.block3 = Block(2 * width, 4 * width, 2, as_images)
        self.block4 = Block(4 * width, 8 * width, 2, as_images)

    def forward(self, x):
        x = self.pool(self.stem(x).relu_())
        x = self.block4(self.block3(self.block2(self.block1(x))))
        return x.mean(tuple(range(2, x.dim())))


class AdsbCnn(nn.Module):
    feature_size = 64

    def __init__(self):
        super().__init__()
        self.conv1 = nn.Sequential(nn.Conv2d(3, 10, 5), nn.BatchNorm2d(10))
        self.conv2 = nn.Conv2d(10, 10, 3, padding=1)
        self.conv3 = nn.Conv2d(10, 10, 3, padding=1)
        self.dropout = nn.Dropout(0.5)
        self.dense = nn.Linear(7840, 64)

    def forward(self, x):
        x = self.conv1(x).relu_()
        x = x + self.conv3(self.conv2(x).relu_()).relu_()
        return self.dense(self.dropout(x.flatten(1)))


class ResidualBlock(nn.Module):
    def __init__(self, inputs, outputs, rows):
        super().__init__()
        self.padding = (1, 1, 0, rows - 1)
        self.projection = nn.Conv2d(inputs, outputs, 1)
        self.conv1, self.conv2 = (nn.Sequential(nn.Conv2d(outputs, outputs, (rows, 3)), nn.BatchNorm2d(outputs)) for _ in range(2))

    def forward(self, x):
        p = self.projection(x)
        branch = self.conv2(F.pad(self.conv1(F.pad(p, self.padding)).relu(), self.padding))
        return F.max_pool2d((branch + p).relu(), (1, 2))


class Residual(nn.Module):
    def __init__(self, layout, samples):
        super().__init__()
        self.rows = 2 if layout == "image" else 1
        self.feature_size = 16 * self.rows * (samples // 4)
        self.block1 = ResidualBlock(2 // self.rows, 16, self.rows)
        self.block2 = ResidualBlock(16, 32, self.rows)
        self.reduction = nn.Conv2d(32, 16, 1)

    def forward(self, x):
        x = x.reshape(len(x), 2 // self.rows, self.rows, -1)
        return self.reduction(self.block2(self.block1(x))).flatten(1)


def extractor_of(spec, as_images):
    network = spec["network"]
    if network["kind"] == "residual":
        return Residual(network["layout"], spec["inputShape"][0])
    return ResNet(network["width"], as_images) if network["kind"] == "resnet1d" else AdsbCnn()


class Model(nn.Module):
    """Built from a ModelSpec. Gives the loss, the features, and the logits with no margin."""

    def __init__(self, spec, as_images=False):
        super().__init__()
        self.loss, classes = spec["loss"], spec["classes"]
        self.extractor = extractor_of(spec, as_images)
        is_softmax = self.loss["kind"] == "softmax"
        size = self.extractor.feature_size
        self.head = None if is_softmax and spec["jointOva"] else nn.Linear(size, classes, bias=is_softmax)
        self.ova = nn.Linear(size, classes) if spec["jointOva"] else None

    def closed_set(self, features, labels):
        if self.loss["kind"] == "softmax":
            logits = self.head(features)
            return F.cross_entropy(logits, labels), logits
        s, m = self.loss["s"], self.loss.get("m", 0)
        cosines = F.linear(F.normalize(features), F.normalize(self.head.weight))
        cos = cosines.gather(1, labels[:, None])
        rotated = cos * math.cos(m) - (1 - cos * cos).clamp(min=1e-12).sqrt() * math.sin(m)
        widened = torch.where(cos > math.cos(math.pi - m), rotated, cos - m * math.sin(m))
        return F.cross_entropy(s * cosines.scatter(1, labels[:, None], widened), labels), s * cosines

    def forward(self, bursts, labels):
        features = self.extractor(bursts)
        loss, logits = self.closed_set(features, labels) if self.head else (0, None)
        if self.ova:
            scores = self.ova(features)
            targets = F.one_hot(labels, scores.shape[1]).to(scores.dtype)
            loss = loss + F.binary_cross_entropy_with_logits(scores, targets, reduction="sum") / len(labels)
            logits = scores if logits is None else logits
        return loss, features, logits.detach()

"""Writes references.json: what NumPy and SciPy give for the inputs stored beside each result.

Run it from this folder, then format the result with Prettier.
"""

import json

import numpy as np
from scipy import signal

rng = np.random.default_rng(1)


def interleave(z):
    return np.column_stack([z.real, z.imag]).ravel()


def rounded(values):
    return [float(f"{value:.7g}") for value in np.ravel(values)]


def adsb_tensor(r):
    """The preprocessing of the ADS-B dataset of Liu et al., step by step, as (32, 32, 3)."""
    envelope = np.abs(r)
    envelope[np.abs(envelope - envelope.mean()) > 3 * envelope.std(ddof=1)] = 0
    low, high = envelope.min(), envelope.max()
    for _ in range(3):
        is_high = np.abs(envelope - high) <= np.abs(envelope - low)
        low, high = envelope[~is_high].mean(), envelope[is_high].mean()
    ideal = np.where(envelope >= (low + high) / 2, high, low)
    difference = np.fft.fftshift(np.fft.fft(r) - np.fft.fft(ideal))
    return np.stack([plane.reshape(32, 32) for plane in (ideal - envelope, difference.real, difference.imag)], axis=-1)


def spectrogram(x, size, hop, fft_size, window):
    _, _, power = signal.spectrogram(
        x,
        window={"rectangular": "boxcar"}.get(window, window),
        nperseg=size,
        noverlap=size - hop,
        nfft=fft_size,
        detrend=False,
        return_onesided=False,
        scaling="spectrum",
    )
    options = {"size": size, "hop": hop, "fftSize": fft_size, "window": window}
    return {"options": options, "power": rounded(np.fft.fftshift(power, axes=0).T)}


noise = np.round(20 * (rng.standard_normal(70) + 1j * rng.standard_normal(70)))

bits = rng.integers(2, size=103)
pulses = np.repeat(np.column_stack([bits, 1 - bits]), 5)[:1024]
message = 60 * pulses * np.exp(0.03j * np.arange(1024)) + 9 * (rng.standard_normal(1024) + 1j * rng.standard_normal(1024))
message[[300, 301, 700]] = 250  # outliers
message = np.round(message)
masked = np.where(np.arange(1024) < 256, 0, message)

references = {
    "noise": rounded(interleave(noise)),
    "resample": [
        {"up": up, "down": down, "iq": rounded(interleave(signal.resample_poly(noise, up, down)))}
        for up, down in [(2, 1), (1, 3), (4, 5), (25, 6)]
    ],
    "spectrogram": [
        spectrogram(noise, *options)
        for options in [(16, 8, 16, "hann"), (20, 17, 32, "hamming"), (32, 32, 64, "blackman"), (8, 8, 8, "rectangular")]
    ],
    "adsb": {"message": rounded(interleave(message)), "tensor": rounded(adsb_tensor(masked))},
}
with open("references.json", "w") as file:
    json.dump(references, file)

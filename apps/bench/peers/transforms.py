"""NumPy and SciPy peers of the dsp package.

Each task gives the ways that it could be written, in float32 and over whole batches. The fastest is the one timed.
"""

import timeit

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from serve import serve, timed

rng = np.random.Generator(np.random.SFC64(1))


def as_real(z):
    return z.view(np.float32)


def complex_noise(*shape):
    return rng.standard_normal((*shape[:-1], 2 * shape[-1]), np.float32).view(np.complex64)


def row_power(x):
    return np.vecdot(as_real(x), as_real(x))[:, None] / x.shape[1]


def spectrogram(x, size):
    window = signal.get_window("hann", size).astype(np.float32)

    def by_blocks(rows):
        frames = sliding_window_view(x[0], size)[:: size // 2]
        # Alternating signs move 0 Hz to the middle at no cost.
        weights = (window / window.sum() * (-1) ** np.arange(size)).astype(np.complex64)
        out = np.empty(frames.shape, np.float32)
        for at in range(0, len(frames), rows):
            np.abs(fft.fft(frames[at : at + rows] * weights, overwrite_x=True), out=out[at : at + rows])
        return np.square(out, out=out)

    options = dict(noverlap=size // 2, detrend=False, return_onesided=False, scaling="spectrum")
    return {
        "scipy.signal.spectrogram": lambda: fft.fftshift(signal.spectrogram(x[0], window=window, **options)[2], axes=0),
        "scipy.fft on strided frames": lambda: by_blocks(len(x[0])),
        "scipy.fft on cache-sized blocks": lambda: by_blocks(2**15 // size),
    }


def resample(x, up, down):
    planes = np.ascontiguousarray(as_real(x[0]).reshape(-1, 2).T)
    return {
        "resample_poly": lambda: signal.resample_poly(x[0], up, down),
        "resample_poly on I and Q apart": lambda: signal.resample_poly(planes, up, down, axis=1),
    }


def normalize(x):
    return {"NumPy in place": lambda: np.multiply(as_real(x), row_power(x) ** -0.5, out=as_real(x))}


def in_blocks(function, x):
    return {
        "NumPy and scipy.fft, whole batch": lambda: function(x),
        "NumPy and scipy.fft, 64 bursts at a time": lambda: [function(x[at : at + 64]) for at in range(0, len(x), 64)],
    }


def adsb_tensor(x):
    def tensors(r):
        e = np.abs(r)
        e *= np.abs(e - e.mean(1, keepdims=True)) <= 3 * e.std(1, ddof=1, keepdims=True)
        low, high, total = e.min(1, keepdims=True), e.max(1, keepdims=True), e.sum(1, keepdims=True)
        for _ in range(3):
            is_high = (e >= (low + high) / 2).astype(np.float32)
            count, high_sum = is_high.sum(1, keepdims=True), np.vecdot(e, is_high)[:, None]
            low, high = (total - high_sum) / (1024 - count), high_sum / count
        ideal = low + (high - low) * (e >= (low + high) / 2)
        spectrum = fft.fftshift(fft.fft(r - ideal, overwrite_x=True), axes=1)
        return np.stack([ideal - e, spectrum.real, spectrum.imag], axis=-1)

    return in_blocks(tensors, x)


def frequency_offset(x):
    def offsets(bursts):
        size = 2 * bursts.shape[1]
        magnitude = np.abs(fft.fft(bursts, size))
        best = magnitude.argmax(1)
        below, peak, above = np.take_along_axis(magnitude, (best[:, None] + [-1, 0, 1]) % size, 1).T
        frequency = (best + (above - below) / (2 * (2 * peak - below - above))) / size
        return frequency - np.round(frequency)

    return in_blocks(offsets, x)


def augment(x, batch):
    samples = x.shape[1]
    echo_deviation = np.sqrt(10**-1.5 * np.array([2 / 3, 1 / 3]) / 2).astype(np.float32)

    def one_batch(bursts):
        padded = np.zeros((batch, samples + 8), np.complex64)
        np.multiply(bursts, np.exp(1j * rng.uniform(-np.pi, np.pi, (batch, 1))).astype(np.complex64), out=padded[:, 4:-4])
        shifted = sliding_window_view(padded, samples, axis=1)[np.arange(batch), rng.integers(9, size=batch)]
        echoes = complex_noise(batch, 2) * echo_deviation
        out = shifted.copy()
        out[:, 1:] += echoes[:, :1] * shifted[:, :-1]
        out[:, 2:] += echoes[:, 1:] * shifted[:, :-2]
        as_real(out)[:] *= (1 + 2 * row_power(echoes)) ** -0.5
        as_real(out)[:] += as_real(complex_noise(batch, samples)) * np.sqrt(row_power(out) / 200)
        return out

    return {"NumPy": lambda: [one_batch(x[at : at + batch]) for at in range(0, len(x), batch)]}


def simulate(_, bursts, taps):
    # Row k holds the taps that weigh the kth of the nine symbols under each of a period's 16 samples.
    bank = np.pad(np.float32(taps), (0, 15)).reshape(9, 16)[::-1]

    def transmitter(gain, leakage):
        symbols = (2 * rng.integers(2, size=(bursts, 72, 2)) - 1).astype(np.float32) * np.float32([gain, 1]) * 0.5**0.5
        windows = sliding_window_view(symbols, (9, 2), axis=(1, 2)).reshape(-1, 18)
        iq = windows @ np.kron(bank, np.eye(2, dtype=np.float32))
        iq += 0.0005**0.5 * rng.standard_normal(iq.shape, np.float32)
        iq.view(np.complex64)[:] += leakage
        return iq

    return {"NumPy, with pulse shaping as a matrix product": lambda: [transmitter(g, 0.01 + 0.02j) for g in 4 * [0.96, 1.04]]}


TASKS = {task.__name__: task for task in [spectrogram, resample, normalize, adsb_tensor, frequency_offset, augment, simulate]}
fastest = None


def prepare(task, path, rows, args):
    """Returns the name of the fastest way, and the energy of its result."""
    global fastest
    ways = TASKS[task](np.fromfile(path, np.complex64).reshape(rows, -1), **args)
    name = min(ways, key=lambda way: min(timeit.repeat(ways[way], number=1, repeat=3)))
    fastest = ways[name]
    result = fastest()
    parts = result if isinstance(result, list) else [result]
    return {"name": name, "energy": sum(float(np.square(np.abs(part), dtype=np.float64).sum()) for part in parts)}


def run():
    return timed(fastest)


serve(prepare, run)

"""NumPy, SciPy, h5py and pickle as peers of the datasets package: from a file to float32 bursts, (bursts, samples, 2).

Each task writes its file, and gives the ways that it could be read, whole or in blocks. The fastest is the one timed.
"""

import hashlib
import json
import pickle
import timeit
from pathlib import Path

import h5py
import numpy as np
import scipy.io
import scipy.io.wavfile

from serve import serve, timed

SAMPLES = 256
BLOCK = 512


def as_bursts(values):
    if np.iscomplexobj(values):
        values = np.ascontiguousarray(values, np.complex64).view(np.float32)
    return np.ascontiguousarray(values, np.float32).reshape(-1, SAMPLES, 2)


def scaled(values):
    if values.dtype.kind == "f":
        return as_bursts(values)
    half = 2 ** (8 * values.itemsize - 1)
    samples = as_bursts(values)
    if values.dtype.kind == "u":
        samples -= half
    samples *= 1 / half
    return samples


def blocks_of(array):
    return (array[at : at + BLOCK] for at in range(0, len(array), BLOCK))


def stream(path, dtype, offset=0):
    with open(path, "rb") as file:
        file.seek(offset)
        while len(block := np.fromfile(file, dtype, BLOCK * SAMPLES * 2)):
            yield block


def complex_of(counts, dtype):
    return counts.astype(np.float32).view(np.complex64)[..., 0].astype(dtype)


def raw(path, counts, labels):
    dtype = {".cf32": "f4", ".ci16": "i2", ".cu8": "u1"}[path.suffix]
    (counts // 64 + 128 if dtype == "u1" else counts).astype(dtype).tofile(path)
    return {
        "np.fromfile": lambda: [scaled(np.fromfile(path, dtype))],
        "np.fromfile in blocks": lambda: map(scaled, stream(path, dtype)),
    }


def sigmf(path, counts, labels):
    data = path.with_suffix(".sigmf-data")
    counts.tofile(data)
    path.write_text(json.dumps({"global": {"core:datatype": "ci16_le", "core:sha512": hashlib.sha512(counts).hexdigest()}}))

    def read():
        checksum = hashlib.sha512()
        for block in stream(data, "i2"):
            checksum.update(block)
            yield scaled(block)
        assert checksum.hexdigest() == json.loads(path.read_text())["global"]["core:sha512"]

    return {"np.fromfile in blocks, hashlib": read}


def wav(path, counts, labels):
    scipy.io.wavfile.write(path, 10**6, counts.reshape(-1, 2))
    mapped = lambda: scipy.io.wavfile.read(path, mmap=True)[1].reshape(-1, SAMPLES, 2)
    return {"scipy.io.wavfile, mapped": lambda: map(scaled, blocks_of(mapped()))}


def npy(path, counts, labels):
    np.save(path, complex_of(counts, np.complex128))
    return {
        "np.load": lambda: [as_bursts(np.load(path))],
        "np.load, mapped": lambda: map(as_bursts, blocks_of(np.load(path, "r"))),
    }


def npz(path, counts, labels):
    np.savez_compressed(path, iq=counts, transmitter=labels)

    def read():
        with np.load(path) as file:
            file["transmitter"]
            yield from map(as_bursts, blocks_of(file["iq"]))

    return {"np.load": read}


def mat(path, counts, labels, compressed):
    scipy.io.savemat(path, {"iq": complex_of(counts, np.complex128), "labels": labels}, do_compression=compressed)
    return {
        "scipy.io.loadmat": lambda: [as_bursts(scipy.io.loadmat(path)["iq"])],
        "scipy.io.loadmat, then blocks": lambda: map(as_bursts, blocks_of(scipy.io.loadmat(path)["iq"])),
    }


def hdf5(path, counts, labels, compressed):
    with h5py.File(path, "w") as file:
        options = {"compression": "gzip", "chunks": (64, SAMPLES)} if compressed else {}
        file.create_dataset("iq", data=complex_of(counts, np.complex64), **options)
        file["labels"] = labels

    def read(split):
        with h5py.File(path) as file:
            file["labels"][:]
            yield from map(as_bursts, split(file["iq"]))

    return {"h5py": lambda: read(lambda dataset: [dataset[:]]), "h5py in blocks": lambda: read(blocks_of)}


def wisig(path, counts, labels):
    """Captures of 50 signals, as in ManyTx."""
    captures = counts[: len(counts) // 400 * 400].astype(np.float64).reshape(-1, 2, 2, 2, 50, SAMPLES, 2)
    data = [[[list(day) for day in receiver] for receiver in transmitter] for transmitter in captures]
    lists = {"tx_list": [str(i) for i in range(len(data))], "rx_list": ["a", "b"], "capture_date_list": ["c", "d"]}
    path.write_bytes(pickle.dumps({**lists, "equalized_list": [0, 1], "data": data}, 3))

    def read():
        with open(path, "rb") as file:
            loaded = pickle.load(file)["data"]
        return (as_bursts(leaf) for transmitter in loaded for receiver in transmitter for day in receiver for leaf in day)

    return {"pickle.load": read}


def folder(path, counts, labels):
    """A file per burst, in a folder per transmitter."""
    for i, (burst, label) in enumerate(zip(counts, labels)):
        (path / str(label)).mkdir(parents=True, exist_ok=True)
        burst.astype(np.float32).tofile(path / str(label) / f"{i:06}.cf32")
    return {"np.fromfile": lambda: (as_bursts(np.fromfile(file, "f4")) for file in sorted(path.glob("*/*.cf32")))}


TASKS = {task.__name__: task for task in (raw, sigmf, wav, npy, npz, mat, hdf5, wisig, folder)}
fastest = None


def consume(read):
    for _ in read():
        pass


def prepare(task, path, bursts, **args):
    """Writes simulated 12-bit noise, and returns the sum of the second sample's Q over all bursts as a check."""
    global fastest
    counts = np.random.default_rng(1).normal(0, 500, (bursts, SAMPLES, 2)).astype(np.int16)
    ways = TASKS[task](Path(path), counts, np.arange(bursts) * 8 // bursts, **args)
    name = min(ways, key=lambda way: min(timeit.repeat(lambda: consume(ways[way]), number=1, repeat=3)))
    fastest = ways[name]
    return {"name": name, "check": sum(block[:, 1, 1].sum(dtype=np.float64) for block in fastest())}


def run():
    return timed(lambda: consume(fastest))


serve(prepare, run)

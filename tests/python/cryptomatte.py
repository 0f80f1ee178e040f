"""cryptomatte.py IMAGE.exr NAME MATTE.npy: extracts a matte by the Cryptomatte specification, and by nothing else."""

import json
import struct
import sys

import mmh3
import numpy as np
import OpenEXR


def bits_of(name):
    bits = mmh3.hash(name.encode(), signed=False)
    return bits ^ 1 << 23 if bits >> 23 & 255 in (0, 255) else bits


def extract(path, name):
    with OpenEXR.File(str(path), separate_channels=True) as file:
        header = dict(file.header())
        channels = {key: channel.pixels for key, channel in file.channels().items()}
    (key,) = [key.removesuffix("name") for key in header if key.startswith("cryptomatte/") and key.endswith("/name")]
    layer = header[key + "name"]
    assert key == f"cryptomatte/{bits_of(layer):08x}"[:-1] + "/"
    assert (header[key + "hash"], header[key + "conversion"]) == ("MurmurHash3_32", "uint32_to_float32")
    assert json.loads(header[key + "manifest"])[name] == f"{bits_of(name):08x}"
    (wanted,) = struct.unpack("<f", struct.pack("<I", bits_of(name)))
    return sum(
        np.where(channels[f"{layer}{level:02}.{ids}"] == wanted, channels[f"{layer}{level:02}.{coverage}"], 0)
        for level in range(sum(key.startswith(layer) for key in channels) // 4)
        for ids, coverage in ("rg", "ba")
    )


if __name__ == "__main__":
    np.save(sys.argv[3], extract(*sys.argv[1:3]))

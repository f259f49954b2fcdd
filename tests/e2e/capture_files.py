"""Reads and writes captured launches, by what src/capture/format.h says of their format."""
import ctypes
import struct

PAGES, LAUNCH, PROGRAM, JOB, FILES, REGIONS, MEMORY, STATES, OUTPUTS, ENDING, RESULTS = range(11)
MAGIC = b"heddle\0L"
ZSTD, XXHASH = ctypes.CDLL("libzstd.so.1"), ctypes.CDLL("libxxhash.so.0")
Size = ctypes.c_size_t


class Digest(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


XXHASH.XXH3_128bits.restype = Digest


def blob(data):
    return struct.pack("<I", len(data)) + data


def text(words):
    return blob(words.encode() + b"\0")


def compressed(data):
    room = ctypes.create_string_buffer(len(data) + 1024)
    size = ZSTD.ZSTD_compress(room, Size(len(room)), data, Size(len(data)), 1)
    return room.raw[:size]


def sections_of(file):
    """A list of numbers and contents."""
    sections, offset = [], 16
    while offset < len(file) - 16:
        number, size, length = struct.unpack_from("<III", file, offset)
        stored = file[offset + 12:offset + 12 + length]
        content = ctypes.create_string_buffer(size)
        assert length == size or ZSTD.ZSTD_decompress(content, Size(size), stored,
                                                      Size(length)) == size
        sections.append((number, stored if length == size else content.raw))
        offset += 12 + length
    return sections


def sealed(body, version=1):
    file = MAGIC + struct.pack("<II", version, len(body) + 32) + body
    return file + bytes(XXHASH.XXH3_128bits(file, Size(len(file))))


def file_of(sections):
    """Nothing in it is compressed."""
    return sealed(b"".join(struct.pack("<II", number, len(content)) + blob(content)
                           for number, content in sections))


def edited(file, number, edit):
    return file_of([(each, edit(content) if each == number else content)
                    for each, content in sections_of(file)])

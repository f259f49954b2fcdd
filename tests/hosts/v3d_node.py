"""A host program for the v3d driver, and its parts for other hosts.

usage: v3d_node.py CFG3 BATCHES FLAGS GROUPS_X DATA CODE...

Runs each file of code in turn, from one address, and then prints the data. That is also the stream
of uniforms, and its first two words become the addresses of the data and of the code."""
import ctypes
import errno
import mmap
import os
import struct
import sys

PATH = "/dev/dri/by-path/platform-fec00000.v3d-card"
GEM_CLOSE, WAIT_BO, CREATE_BO, MMAP_BO, GET_PARAM, GET_BO_OFFSET, SUBMIT_CSD = (
    0x09, 0x41, 0x42, 0x43, 0x44, 0x45, 0x47)
libc = ctypes.CDLL(None, use_errno=True)


def raw_ioctl(file, number, size, pointer):
    """Returns "ok", or the errno's name."""
    request = ctypes.c_ulong(3 << 30 | size << 16 | ord("d") << 8 | number)
    return errno.errorcode[ctypes.get_errno()] if libc.ioctl(file, request, pointer) else "ok"


class Node:
    def __init__(self, path=PATH, file=None):
        self.file = os.open(path, os.O_RDWR) if file is None else file

    def control(self, number, layout, *fields):
        """The status, and then the fields as the driver has left them."""
        size = struct.calcsize(layout)
        block = ctypes.create_string_buffer(struct.pack(layout, *fields), size)
        return (raw_ioctl(self.file, number, size, block), *struct.unpack(layout, block))

    def create(self, size):
        """A handle, an address and an offset for mmap."""
        status, _, _, handle, address = self.control(CREATE_BO, "4I", size, 0, 0, 0)
        assert status == "ok", status
        return handle, address, self.control(MMAP_BO, "IIQ", handle, 0, 0)[-1]

    def free(self, handle):
        return self.control(GEM_CLOSE, "II", handle, 0)[0]

    def map(self, offset, size, flags=mmap.MAP_SHARED, place=None):
        """A pointer, or the errno's name. Python's own mmap would keep a copy of the file."""
        libc.mmap.restype = ctypes.c_ssize_t
        pointer = libc.mmap(ctypes.c_void_p(place), ctypes.c_size_t(size), 3, flags, self.file,
                            ctypes.c_uint64(offset))
        return errno.errorcode[ctypes.get_errno()] if pointer == -1 else pointer

    def allocate(self, content):
        """A handle, an address and a mapping."""
        handle, address, offset = self.create(len(content))
        mapping = mmap.mmap(self.file, len(content), offset=offset)
        mapping[:] = content
        return handle, address, mapping

    def submit(self, config, handles, pointer=None, perfmon=0, flags=0, pad=0):
        array = (ctypes.c_uint32 * len(handles))(*handles)
        pointer = ctypes.addressof(array) if pointer is None else pointer
        return self.control(SUBMIT_CSD, "11IQ4IQII", *config, 0, 0, 0, 0, pointer, len(handles),
                            0, 0, perfmon, 0, flags, pad)[0]

    def start(self, code, uniforms, groups=(1, 1, 1)):
        """Submits one batch. Its uniforms end with the address of word 8 of their own buffer, whose
        handle and mapping it returns."""
        _, start, self.code = self.allocate(code)
        handle, address, data = self.allocate(bytes(4096))
        struct.pack_into(f"{len(uniforms) + 1}I", data, 0, *uniforms, address + 32)
        status = self.submit([*(n << 16 for n in groups), 0x110, 0, start, address], [handle])
        assert status == "ok", status
        return handle, data

    def wait(self, handle, seconds=200):
        return self.control(WAIT_BO, "IIQ", handle, 0, int(seconds * 1e9))[0]


def read(path):
    with open(path, "rb") as file:
        return file.read()


def main():
    shape, batches, flags, groups = map(int, sys.argv[1:5])
    programs = [read(path) for path in sys.argv[6:]]
    node = Node("/dev/dri/renderD128")
    handle, address, data = node.allocate(read(sys.argv[5]))
    _, start, code = node.allocate(bytes(max(map(len, programs))))
    for program in programs:
        code[:len(program)] = program
        data[:8] = struct.pack("II", address, start)
        config = [groups << 16, 1 << 16, 1 << 16, shape, batches - 1, start | flags, address]
        os.write(2, f"job: {node.submit(config, [handle])} {node.wait(handle)}\n".encode())
    sys.stdout.buffer.write(data)


if __name__ == "__main__":
    main()

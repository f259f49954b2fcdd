"""The DRM node, as a program sees it. The errnos are those of Linux's v3d driver."""
import ast
import textwrap

from qpu import END, NOPS, PYTHON, START, assemble, store
from tools import TESTS, run, write


def host(tools, script, *options):
    """Returns the value that the script prints."""
    start = "from v3d_node import *\nnode = Node()\n"
    result = tools.heddle("run", *options, "--", *tools.foreign, *PYTHON,
                          write("host.py", start + textwrap.dedent(script)),
                          env={"PYTHONPATH": str(TESTS / "hosts")})
    return ast.literal_eval(result.stdout)


def test_bad_arguments(tools):
    calls = {
        "node.control(CREATE_BO, '4I', 0, 0, 0, 0)[0]": "EINVAL",
        "node.control(CREATE_BO, '4I', 4096, 1, 0, 0)[0]": "EINVAL",
        "node.control(CREATE_BO, '4I', 2**32 - 1, 0, 0, 0)[0]": "EINVAL",
        "node.control(CREATE_BO, '4I', 2**32 - 2**20, 0, 0, 0)[0]": "ENOMEM",
        "node.control(MMAP_BO, 'IIQ', 9, 0, 0)[0]": "ENOENT",
        "node.control(MMAP_BO, 'IIQ', 9, 1, 0)[0]": "EINVAL",
        "node.control(GET_BO_OFFSET, 'II', 0, 0)[0]": "ENOENT",
        "node.control(GET_PARAM, 'IIQ', 99, 0, 0)[0]": "EINVAL",
        "node.control(GET_PARAM, 'IIQ', 8, 1, 0)[0]": "EINVAL",
        "node.control(GET_PARAM, 'IIQ', 4, 0, 1)[0]": "EINVAL",
        "node.control(WAIT_BO, 'IIQ', handle, 1, 0)[0]": "EINVAL",
        "node.wait(9)": "EINVAL",
        "node.submit(7 * [0], [])": "EINVAL",
        "node.submit(7 * [0], [handle, 9])": "ENOENT",
        "node.submit(7 * [0], [handle], pointer=8)": "EFAULT",
        "node.submit(7 * [0], [handle], perfmon=1)": "ENOENT",
        "node.submit(7 * [0], [handle], flags=2)": "EINVAL",
        "node.submit(7 * [0], [handle], pad=1)": "EINVAL",
        "node.control(0x7f, 'I', 0)[0]": "EINVAL",
        "raw_ioctl(node.file, CREATE_BO, 16, None)": "EFAULT",
        "node.control(GEM_CLOSE, 'II', handle, 0)[0]": "ok",
        "node.control(GEM_CLOSE, 'II', handle, 1)[0]": "EINVAL",
    }
    script = f"handle, *_ = node.allocate(b'1')\nprint({{c: eval(c) for c in {list(calls)}}})"
    assert host(tools, script) == calls


def test_identity_and_fresh_buffers(tools):
    identity, compute, address, offset, again, content = host(tools, """
        handle, address, mapping = node.allocate(b"used")
        offset = node.control(GET_BO_OFFSET, "II", handle, 0)[-1]
        node.control(GEM_CLOSE, "II", handle, 0)
        *_, handle, again = node.control(CREATE_BO, "4I", 4, 0, 0, 0)
        fresh = mmap.mmap(node.file, 4, offset=node.control(MMAP_BO, "IIQ", handle, 0, 0)[-1])
        print([node.control(GET_PARAM, "IIQ", param, 0, 0)[-1] for param in (4, 8)] +
              [address, offset, again, fresh[:]])""")
    assert (identity.to_bytes(4, "little"), compute) == (b"V3D\4", 1)
    assert address == offset == again and address % 4096 == 0 and content == bytes(4)


def test_a_job_runs_while_the_host_goes_on(tools):
    # It stores 1, spins until the host has stored something too, and then stores 2.
    assemble(tools, START + store("1") + "spin: or tmua, rf62, rf62\nnop; ldtmu.r0\n"
             "or.pushz -, r0, r0\nb.a0 spin\n" + NOPS + store("2") + END)
    assert host(tools, """
        handle, address, data = node.allocate(bytes(1 << 16))
        other, start, _ = node.allocate(read("code.bin"))
        data[:4] = struct.pack("I", address)
        seen = [node.submit([1 << 16] * 3 + [16, 0, start, address], [handle])]
        while not data[1 << 15]:
            pass
        seen += [node.wait(handle, 0), node.wait(handle, .01), node.wait(other, 0)]
        seen += [node.control(GEM_CLOSE, "II", other, 0)[0], data[(1 << 15) + 64]]
        data[1 << 12] = 1
        print(seen + [node.wait(handle), data[(1 << 15) + 64]])
        """) == ["ok", "ETIME", "ETIME", "ok", "ok", 0, "ok", 2]


def test_other_files_and_ioctls_pass_through(tools):
    assert host(tools, """
        import fcntl, termios
        reader, writer = os.pipe()
        os.write(writer, b"abc")
        os.umask(0)
        plain = os.open("plain", os.O_CREAT | os.O_RDWR, 0o604)
        print([struct.unpack("i", fcntl.ioctl(reader, termios.FIONREAD, bytes(4)))[0],
               os.fstat(plain).st_mode & 0o777, raw_ioctl(plain, GET_PARAM, 16, bytes(16)),
               libc.open(b"absent", 0), errno.errorcode[ctypes.get_errno()],
               raw_ioctl(os.dup(node.file), GET_PARAM, 16, ctypes.create_string_buffer(16))])
        """) == [3, 0o604, "ENOTTY", -1, "ENOENT", "ok"]


def test_a_forked_child_has_a_device_of_its_own(tools):
    assert host(tools, """
        if os.fork() == 0:
            Node("/dev/dri/card0").allocate(b"child")
            os._exit(0)
        status = os.wait()[1]
        *_, address = node.control(CREATE_BO, "4I", 5, 0, 0, 0)
        print([status, mmap.mmap(node.file, 5, offset=address)[:]])
        """, "--machine", "videocore6") == [0, bytes(5)]


def test_ordinary_programs_load_nothing_more(tools):
    maps = run(*tools.under(), "cat", "/proc/self/maps").stdout
    assert "libheddle-v3d-preload.so" in maps and "libheddle-v3d.so" not in maps


def test_keys_that_do_not_reach_the_qpus_earn_a_warning(tools):
    def warns(*options):
        result = tools.heddle("run", *options, "--", tools.build / "examples/qpu_sgemm", "32")
        return "give `--machine videocore6`" in result.stderr
    assert warns("--set", "cores=4")
    assert not warns() and not warns("--set", "cores=4", "--machine", "videocore6")

"""The DRM node, as a program sees it. The errnos are those of Linux's v3d driver."""
import pytest

from qpu import END, NOPS, PYTHON, START, assemble, host, run_host, store
from tools import TESTS, last_report, run


@pytest.fixture
def countdown(tools):
    tools.heddle("as", TESTS / "qpu/countdown.s", "-o", "code.bin")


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
        "node.submit(7 * [0], [handle], flags=1)": "EINVAL",
        "node.submit(7 * [0], [handle, 9], flags=2)": "ENOENT",
        "node.submit(7 * [0], [handle], pad=1)": "EINVAL",
        "node.control(0x7f, 'I', 0)[0]": "EINVAL",
        "raw_ioctl(node.file, CREATE_BO, 16, None)": "EFAULT",
        "node.control(GEM_CLOSE, 'II', handle, 0)[0]": "ok",
        "node.control(GEM_CLOSE, 'II', handle, 1)[0]": "EINVAL",
    }
    script = f"handle, *_ = node.allocate(b'1')\nprint({{c: eval(c) for c in {list(calls)}}})"
    assert host(tools, script) == calls


def test_shorter_and_longer_structs(tools):
    """Older headers end a job with its syncobjs, and newer ones may add to any struct."""
    assert host(tools, """
        handle = node.create(4)[0]
        handles = (ctypes.c_uint32 * 1)(handle)
        job = [*11 * [0], ctypes.addressof(handles), 1, 0, 0]
        print([node.control(SUBMIT_CSD, "11IQ3I", *job)[0],
               node.control(SUBMIT_CSD, "11IQ4IQII16Q", *job, 0, 0, 0, 0, *16 * [7])[0],
               node.control(WAIT_BO, "I", 9)[0],
               node.control(GET_PARAM, "IIQ16Q", 8, 0, 0, *16 * [7])])""") == \
        ["ok", "ok", "EINVAL", ("ok", 8, 0, 1, *16 * [7])]


def test_version(tools):
    assert host(tools, """
        name = ctypes.create_string_buffer(b"....")
        status, *fields = node.control(0, "3i6Q", 9, 9, 9, 2, ctypes.addressof(name), 0, 0, 0, 0)
        print([status, fields[:3], fields[3::2], name.value])""") == \
        ["ok", [1, 0, 0], [3, 8, 21], b"v3.."]


def test_identity_and_fresh_buffers(tools):
    identity, compute, address, offset, again, content = host(tools, """
        handle, address, mapping = node.allocate(b"used")
        offset = node.control(GET_BO_OFFSET, "II", handle, 0)[-1]
        mapping.close()
        node.free(handle)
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
        print([status, mmap.mmap(node.file, 5, offset=node.create(5)[-1])[:]])
        """, "--machine", "videocore6") == [0, bytes(5)]


def test_the_usual_names_of_a_pis_node(tools):
    assert host(tools, """
        print([Node(f"/dev/dri/{name}").create(1)[0] for name in ("card0", "card1", "renderD128")])
        """, "--machine", "videocore6") == [1, 1, 1]


def test_ordinary_programs_load_nothing_more(tools):
    maps = run(*tools.under(), "cat", "/proc/self/maps").stdout
    assert "libheddle-preload.so" in maps and "libheddle-node.so" not in maps


def test_a_mapping_outlives_its_handle_and_its_file(tools):
    assert host(tools, """
        other = Node()
        (handle, _, offset), (*_, second) = node.create(4), other.create(4)
        words = [ctypes.c_int.from_address(at)
                 for at in (node.map(offset, 4), other.map(second, 4))]
        words[0].value, words[1].value = 11, 12
        node.free(handle)
        os.close(other.file)
        fresh = [node.allocate(b"next") for _ in range(2)]
        print([word.value for word in words])""") == [11, 12]


def test_a_buffer_is_freed_with_the_last_piece_of_its_mapping(tools):
    assert host(tools, """
        def has_room():
            status, _, _, handle, _ = node.control(CREATE_BO, "4I", 2 << 30, 0, 0, 0)
            node.free(handle)
            return status
        handle, _, offset = node.create(2 << 30)
        start = node.map(offset, 3 * 4096)
        node.free(handle)
        seen = [has_room()]
        for page in 1, 0:
            libc.munmap(ctypes.c_void_p(start + 4096 * page), 4096)
            seen += [has_room()]
        MAP_FIXED = 0x10
        node.map(0, 4096, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | MAP_FIXED, start + 8192)
        print(seen + [has_room()])""") == ["ENOMEM", "ENOMEM", "ENOMEM", "ok"]


def test_mmap_takes_only_what_linux_does(tools):
    assert host(tools, """
        handle, address, offset = node.create(8192)
        seen = [node.map(offset, 8193), node.map(offset, 4096, mmap.MAP_PRIVATE), node.map(0, 4096),
                node.map(offset % 2**32, 4096), node.map(address, 4096), node.map(offset + 4096, 1)]
        seen += [Node().map(offset, 4096), type(node.map(offset, 8192)) is int]
        node.free(handle)
        print(seen + [node.map(offset + (1 << 30), 1)])
        """) == 6 * ["EINVAL"] + ["EACCES", True, "EINVAL"]


@pytest.mark.parametrize("closing", ["os.close(file)", "os.closerange(file, file + 1)",
                                     "os.dup2(0, file)"])
def test_the_last_close_frees_a_files_buffers(tools, closing):
    assert host(tools, f"""
        for _ in range(100):
            other = Node()
            handle, *_ = other.create(64 << 20)
            file = other.file
            {closing}
        print(handle)""") == 1


def test_copies_of_a_file_share_handles_and_other_opens_do_not(tools):
    assert host(tools, """
        handle, address, _ = node.create(4)
        copy = Node(file=os.dup(node.file))
        os.close(node.file)
        other = Node()
        seen = [other.free(handle), other.create(4)[1] != address]
        print(seen + [copy.control(GET_BO_OFFSET, "II", handle, 0)[-1] == address])
        """) == ["EINVAL", True, True]


def test_fortified_opens_reach_the_node(tools):
    assert host(tools, """
        AT_FDCWD, path = -100, PATH.encode()
        files = [libc[f"__open{bits}_2"](path, os.O_RDWR) for bits in ("", "64")]
        files += [libc[f"__openat{bits}_2"](AT_FDCWD, path, os.O_RDWR) for bits in ("", "64")]
        print([Node(file=file).create(1)[0] for file in files])""") == [1, 1, 1, 1]


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_job_without_work_groups_is_skipped(tools, countdown, command):
    assert host(tools, """
        jobs = [node.start(read("code.bin"), [5], groups)
                for groups in [(0, 1, 1), (1, 0, 1), (1, 1, 0), (1, 1, 1)]]
        print([(node.wait(handle), data[32]) for handle, data in jobs])
        """, "--json", "report.json", command=command) == 3 * [("ok", 0)] + [("ok", 7)]
    assert [(finding["kind"], finding["severity"]) for finding in last_report()["findings"]] == (
        command == "check") * [("api-misuse", "warning")]


def test_a_signal_ends_a_wait_and_leaves_the_time_that_remains(tools, countdown):
    status, left = host(tools, """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        handle, _ = node.start(read("code.bin"), [2**32 - 1])
        signal.setitimer(signal.ITIMER_REAL, .3, .3)
        status, *_, left = node.control(WAIT_BO, "IIQ", handle, 0, 10**11)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print([status, left])""")
    assert status == "EINTR" and 0 < left <= 10**11


@pytest.mark.parametrize("command", ["check", "profile"])
def test_the_limit_of_a_wait_is_in_the_chips_time(tools, countdown, command):
    """A round takes the chip 40 ns, so that the job takes it 40 ms."""
    assert host(tools, """
        handle, data = node.start(read("code.bin"), [10**6])
        print([node.wait(handle, .001), node.wait(handle, .041), data[32]])
        """, command=command) == ["ETIME", "ok", 7]


def test_short_jobs_that_are_left_at_exit_still_run(tools, countdown):
    run_host(tools, 'jobs = [node.start(read("code.bin"), [10**4]) for _ in range(3)]',
             "--json", "report.json", command="check")
    assert [launch["completed"] for launch in last_report()["launches"]] == 3 * [True]


@pytest.mark.parametrize("ending", ["os._exit(0)", "libc.exit(0)"])
@pytest.mark.long
def test_a_job_that_never_ran_makes_a_check_incomplete(tools, countdown, ending):
    result = run_host(tools, f"""
        jobs = [node.start(read("code.bin"), [2**32 - 1]) for _ in range(3)]
        {ending}""", "--json", "report.json", command="check", status=None)
    assert result.returncode and "queued and never ran" in result.stderr


def test_keys_reach_the_qpus_or_the_job_is_refused(tools):
    def profile(*options, **how):
        return tools.heddle("profile", "--json", "report.json", *options, "--",
                            tools.build / "examples/qpu_sgemm", 64, **how)

    def cycles(*options, **how):
        profile(*options, **how)
        return last_report()["kernels"][0]["cycles"]
    fewer = cycles("--machine", "videocore6", "--set", "cores=2")
    assert cycles("--set", "cores=2") == cycles(env={"HEDDLE_SET": "cores=2"}) == fewer > cycles()
    assert "lanes" in profile("--set", "lanes=8", status=2).stderr
    for machine in "warp32", "vortex-2.3":
        assert "give `--machine videocore6`" in profile("--machine", machine, status=2).stderr


def test_sync_objects(tools, countdown):
    assert host(tools, """
        import time
        CREATE, DESTROY, WAIT, RESET, SIGNAL, FOR_SUBMIT = 0xbf, 0xc0, 0xc3, 0xc4, 0xc5, 2
        sync = (ctypes.c_uint32 * 1)(node.control(CREATE, "II", 0, 0)[1])
        def wait(seconds, flags=0):
            return node.control(WAIT, "Qq4I", ctypes.addressof(sync),
                                time.monotonic_ns() + seconds * 10**9, 1, flags, 0, 0)[0]
        def change(number):
            return node.control(number, "QII", ctypes.addressof(sync), 1, 0)[0]
        seen = [wait(0), wait(0, FOR_SUBMIT), change(SIGNAL), wait(0), change(RESET), wait(0)]
        _, start, _ = node.allocate(read("code.bin"))
        handle, address, data = node.allocate(bytes(4096))
        struct.pack_into("II", data, 0, 10**5, address + 32)
        handles = (ctypes.c_uint32 * 1)(handle)
        node.control(SUBMIT_CSD, "11IQ3I", *3 * [1 << 16], 0x110, 0, start, address, 0, 0, 0, 0,
                     ctypes.addressof(handles), 1, 0, sync[0])
        print(seen + [wait(100), data[32], node.control(DESTROY, "II", sync[0], 0)[0], wait(0)])
        """) == ["EINVAL", "ETIME", "ok", "ok", "ok", "EINVAL", "ok", 7, "ok", "ENOENT"]


def test_the_node_that_is_opened_chooses_the_chip(tools):
    script = """from v3d_node import *
node = Node("/dev/dri/by-path/platform-1002000000.v3d-card")
print(node.control(GET_PARAM, "IIQ", 4, 0, 0)[-1].to_bytes(4, "little"))"""
    assert run(*tools.under(), *tools.foreign, *PYTHON, "-c", script,
               env={"PYTHONPATH": str(TESTS / "hosts")}).stdout == "b'V3D\\x07'\n"

"""The page that --html writes, as Chromium reads and draws it."""
import json
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

from PIL import Image

from assembly import assemble
from tools import last_report, run, write, write_sim

HOSTILE = "</code></style><script>document.write('ran')</script><img src=x onerror=\"f()\">&lt;"
SOURCE = f"""kernel void test(global int *a) {{ // {HOSTILE}
    local int tile[64 * 16];
    int i = get_local_id(0);
    tile[i * 16] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i % 3)
        a[i * 32] = tile[(63 - i) * 16];
}}"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, wanted):
        return [value for name, value in self.attributes if name == wanted]


def rows_of(html):
    return [[Page(cell).text.strip() for cell in re.split("<t[dh][^>]*>", row)[1:]]
            for row in html.split("<tr")[1:]]


def chromium(*options):
    return run("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=browser",
               "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", *options,
               Path("page.html").resolve().as_uri(), env={"HOME": str(Path.cwd())}).stdout


def test_in_chromium(tools):
    sim = write_sim('#line 1 "<img>.cl"\n' + SOURCE, "256 1 1 64 1 1 <size=8192 fill=0>")
    source = write("<img>.cl", SOURCE)
    tools.heddle("profile", "--html", "page.html", sim)
    page = Page(chromium("--dump-dom", "--window-size=1400,1800", "--screenshot=page.png"))

    assert HOSTILE in page.text and str(source) in page.text
    assert not {"script", "img", "link", "iframe"} & page.tags.keys()
    assert not [name for name, _ in page.attributes if name.startswith(("on", "src"))]
    targets = {link[1:] for link in page.values("href")}
    assert targets and targets <= set(page.values("id"))
    for words in ("1 launch", "bank conflict", "(estimate)", "load_32", "Diverges 8 times of 8",
                  "32 passes where 8 would do", "Roofline", "Occupancy against registers",
                  "Timeline", "waiting for local memory",
                  "registers a thread", "limited by the slots"):
        assert words in page.text
    assert len(set(page.values("id"))) == len(page.values("id"))
    assert page.values("class").count("taken") > 32

    colours = Counter(Image.open("page.png").convert("RGB").getdata())
    issue, local_memory = (0x2f, 0x9e, 0x63), (0xe8, 0x59, 0x0c)
    assert colours[issue] > 2000 and colours[local_memory] > 2000


def test_machine_code(tools):
    image = assemble(23, "li a0, 100; 1: addi a0, a0, -1; bnez a0, 1b; exit")
    tools.heddle("profile", "--machine", "vortex-2.3", "--html", "page.html", image)
    text = Page(Path("page.html").read_text()).text
    assert "assembly" in text and "a0, a0, -1" in text and "(estimate)" not in text


def test_memory_chart(tools):
    """Of two passes over 16 lines, the first misses everywhere and the second hits the L2."""
    image = assemble(23, """li a2, 2; 1: li a0, 0x81000000; li a1, 16
        2: lw a3, 0(a0); add a4, a3, a3; addi a0, a0, 64; addi a1, a1, -1; bnez a1, 2b
        addi a2, a2, -1; bnez a2, 1b; exit""")
    tools.heddle("profile", "--machine", "vortex-2.3", "--set", "cache_size=256", "--set",
                 "l2_size=64K", "--html", "page.html", "--json", "report.json", image)
    [kernel] = last_report()["kernels"]
    counters = kernel["counters"]
    assert [counters[name] for name in ("cache_misses", "l2_hits", "l2_misses")] == [32, 16, 16]
    text = Page(Path("page.html").read_text()).text.replace("\xa0", " ")
    chart = text[text.index("Memory chart"):text.index("What warps spend")]
    assert re.search("32 loads.*0% of reads hit.*32 missed lines"
                     "L2 cache 64 KiB50% of reads hit16 missed linesMemory", chart)
    size = counters["memory_bytes"]
    assert f"{size / 1000:.3g} kB at {size / kernel['seconds'] / 1e6:.3g} MB/s" in chart
    assert "L3" not in chart and "Texture" not in chart


def test_a_long_kernel_keeps_every_line_in_reach(tools):
    image = assemble(23, "nop\n.rept 2500; nop; .endr\nli a0, 9; 1: addi a0, a0, -1; bnez a0, 1b"
                         "\nexit")
    tools.heddle("profile", "--machine", "vortex-2.3", "--html", "page.html", image)
    page = Page(Path("page.html").read_text())
    assert "more, which --json has" in page.text and "a0, a0, -1" in page.text
    assert {link[1:] for link in page.values("href")} <= set(page.values("id"))
    assert 2000 <= page.tags["tr"] < 2300


def profile_source(tools, name, source, *options):
    sim = write_sim(source, "256 1 1 64 1 1 <size=8192 fill=0>")
    tools.heddle("profile", *options, "--json", name, sim)
    [kernel] = json.loads(Path(name).read_text())["kernels"]
    return {line["line"]: line for line in kernel["lines"]}


def test_comparison(tools):
    old = profile_source(tools, "<img>", SOURCE)
    new = profile_source(tools, "new", SOURCE.replace("    tile[i * 16] = i;",
                                                      f"// {HOSTILE}\n    tile[i * 15] = i;")
                         .replace("    if (i % 3)\n", ""))
    table = tools.heddle("diff", "<img>", "new").stdout
    assert tools.heddle("diff", "<img>", "new", "--html", "page.html").stdout == table
    html = Path("page.html").read_text()
    assert tools.heddle("diff", "<img>", "new", "--html", "-").stdout == html
    page = Page(html)
    assert HOSTILE in page.text and not {"script", "img"} & page.tags.keys()

    rows = rows_of(html[html.index("line by line"):])
    [barrier] = [row for row in rows if "barrier(CLK_LOCAL_MEM_FENCE);" in row]
    assert barrier[:2] == [f"{old[5]['cycles']:,}", f"{new[6]['cycles']:,}"]
    assert (barrier[3], barrier[6]) == ("5", "6")
    assert [row[2] for row in rows if "if (i % 3)" in row] == ["gone"]
    assert [row[3:5] for row in rows if "tile[i * 15] = i;" in row] == [["4", "tile[i * 16] = i;"]]
    assert [page.values("class").count(f"text {mark}") for mark in ("removed", "added")] == [2, 2]

    profile_source(tools, "counted", SOURCE, "--counters-only")
    text = Page(tools.heddle("diff", "<img>", "counted", "--html", "-").stdout).text
    assert "Warp instructions, line by line" in text and "→" not in text


def test_findings_without_a_profile(tools):
    sim = write_sim(f"kernel void test(global int *a) {{ a[1 << 24] = 1; }} // {HOSTILE}",
                    "1 1 1 1 1 1 <size=4 fill=0>")
    tools.heddle("run", "--html", "page.html", sim, status=1)
    page = Page(Path("page.html").read_text())
    assert "out-of-bounds write" in page.text and HOSTILE in page.text and not page.tags["script"]
    assert "1 launch" in page.text and not page.values("href")  # there is no section to link to
    assert "cannot write" in tools.heddle("run", "--html", "none/page.html", sim, status=2).stderr

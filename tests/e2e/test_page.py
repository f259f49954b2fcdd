"""The page that --html writes, as Chromium reads and draws it."""
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

from PIL import Image

from assembly import assemble
from tools import run, write, write_sim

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
                  "32 passes where 8 would do", "Roofline", "Occupancy", "Timeline"):
        assert words in page.text
    assert page.values("class").count("taken") > 32

    colours = Counter(Image.open("page.png").convert("RGB").getdata())
    issue, local_memory = (0x2f, 0x9e, 0x63), (0xe8, 0x59, 0x0c)
    assert colours[issue] > 2000 and colours[local_memory] > 2000


def test_machine_code(tools):
    image = assemble(23, "li a0, 100; 1: addi a0, a0, -1; bnez a0, 1b; exit")
    tools.heddle("profile", "--machine", "vortex-2.3", "--html", "page.html", image)
    text = Page(Path("page.html").read_text()).text
    assert "assembly" in text and "a0, a0, -1" in text and "(estimate)" not in text


def test_findings_without_a_profile(tools):
    sim = write_sim(f"kernel void test(global int *a) {{ a[1 << 24] = 1; }} // {HOSTILE}",
                    "1 1 1 1 1 1 <size=4 fill=0>")
    tools.heddle("run", "--html", "page.html", sim, status=1)
    page = Page(Path("page.html").read_text())
    assert "out-of-bounds write" in page.text and HOSTILE in page.text and not page.tags["script"]
    assert "1 launch" in page.text and not page.values("href")  # there is no section to link to
    assert "cannot write" in tools.heddle("run", "--html", "none/page.html", sim, status=2).stderr

"""Kernels of any length, in shapes that strain different parts of `heddle analyze`."""

START = """kernel void test(global uint *a, uint n)
{
    uint id = get_global_id(0), v = a[id], u = n;
"""

# What comes before, each repeated part, and what comes after. # is the part's number.
SHAPES = {
    "arithmetic": ("", "v = (v ^ #) * 3 + (v >> 5); u = u * 5 + (u >> 3);", ""),
    "branches": ("", "if (v % 7 == # % 5) { v += a[v & 63]; } else if (u > #) { u ^= a[u]; }", ""),
    "loops": ("", "for (uint i = 0; i < (v & 7); i++) { u += a[i + #]; } v ^= u;", ""),
    "returns": ("", "v = a[v + #]; if (v == n) { a[#] = v; return; }", ""),
    "breaks": ("for (; u; u--) {", "v = a[v + #]; if (v == n) break;", "}"),
    "continues": ("for (; u; u--) {", "v = a[v + #]; if (v == n) continue;", "}"),
    "cases": ("switch (v) {", "case # * 3: u += a[u + #] * #; break;", "}"),
    "atomics": ("", "v += atomic_add(a + #, v);", ""),
}


def long_kernel(shape: str, parts: int) -> str:
    before, part, after = SHAPES[shape]
    lines = [before, *(part.replace("#", str(i)) for i in range(parts)), after, "a[id] = v + u;"]
    return START + "".join(f"    {line}\n" for line in lines) + "}\n"

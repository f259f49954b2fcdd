"""The precision of the divergence analysis. test_random_kernels.py tests its soundness."""
import re

import pytest

from random_kernel import RandomKernel
from tools import TESTS, run, write

# Each line that ends in a comment has that fact.
CASES = sorted((TESTS / "divergence").glob("*.ll"))


def facts_of(tools, llvm):
    """Pairs of a fact and the text of an instruction."""
    lines = tools.compiler("print-divergence", llvm.encode()).splitlines()
    return [[part.strip() for part in line.split(":", 1)] for line in lines if ":" in line]


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_known_facts(tools, case):
    found = {text: fact for fact, text in facts_of(tools, case.read_text())}
    expected = dict(re.findall(r"^ +(\S.*?) +; (.*)$", case.read_text(), re.MULTILINE))
    assert expected and {text: found.get(text) for text in expected} == expected


def for_amdgcn(llvm):
    """The same instructions, with AMD's names for the ids."""
    llvm = re.sub(r'target triple = ".*"', 'target triple = "amdgcn-amd-amdhsa"', llvm)
    llvm = re.sub(r"^define (dso_local )?(\w+_kernel )?", "define amdgpu_kernel ", llvm, flags=re.M)
    llvm = re.sub(r'^declare .*@__heddle_group_origin.*$|"target-features"="[^"]*"', "", llvm,
                  flags=re.M)
    llvm = re.sub(r"@__heddle_local_id_", "@llvm.amdgcn.workitem.id.", llvm)
    return re.sub(r"@__heddle_group_(id|origin)_", "@llvm.amdgcn.workgroup.id.", llvm)


def defined(llvm):
    """Our lowering makes an undefined value zero, where LLVM's analysis takes what suits it."""
    return re.sub(r"\[ (undef|poison),", "[ zeroinitializer,", llvm)


def key_of(text):
    """A value's name, or a branch without its metadata."""
    return re.match(r"%\S+(?= =)|br i1 \S+ label \S+ label [^,\s]+", text)[0]


def divergent_for_llvm(llvm):
    output = run("opt-19", "-passes=print<uniformity>", "-disable-output",
                 stdin=for_amdgcn(llvm).encode()).stderr
    return {key_of(text) for text in re.findall(r"DIVERGENT: +(%\S+ =.*|br i1.*)", output)}


def reachable(edges, starts, avoided):
    seen, work = set(), list(starts)
    while work:
        block = work.pop()
        if block not in seen and block not in avoided:
            seen.add(block)
            work += edges[block]
    return seen


def llvm_missed_a_join(llvm, divergent, disputed):
    """LLVM 19 overlooks some joins, and so calls a phi uniform that is not. This looks for the
    proof: two disjoint paths to it from a branch that LLVM itself calls divergent."""
    blocks = dict(re.findall(r"^([\w.]+):.*\n((?:  .*\n)+)", llvm, re.MULTILINE))
    edges = {name: re.findall(r"label %([\w.]+)", body) for name, body in blocks.items()}
    branches = [name for name, body in blocks.items() if len(edges[name]) == 2
                and key_of(body.splitlines()[-1].strip()) in divergent]
    joins = [name for name, body in blocks.items()
             if disputed & set(re.findall(r"(%\S+) = phi", body))]
    return any(all(join in reachable(edges, edges[branch], {branch, cut} - {join})
                   for cut in blocks)
               for join in joins for branch in branches)


def compare_with_llvm(tools, path):
    whole = defined(tools.prepared_llvm(path))
    kernels = re.findall(r"^define .*?@(\w+)\(", whole, re.MULTILINE)
    assert kernels
    for kernel in kernels:
        llvm = run("llvm-extract-19", "-S", "-func", kernel, stdin=whole.encode()).stdout
        ours = {key_of(text) for fact, text in facts_of(tools, llvm) if fact != "uniform"}
        theirs = divergent_for_llvm(llvm)
        assert theirs, "LLVM found no divergence, so it did not take this for a GPU kernel"
        disputed = ours - theirs
        assert not disputed or llvm_missed_a_join(llvm, theirs, disputed), f"{kernel}: {disputed}"


def test_as_precise_as_llvm_on_the_benchmarks(tools):
    compare_with_llvm(tools, TESTS.parent / "bench/kernels.cl")


def test_as_precise_as_llvm_on_random_kernels(tools, seed):
    compare_with_llvm(tools, write("k.cl", RandomKernel(seed).source))

"""Bugs in C programs for Vortex, each beside its correction.

`BUG(wrong, right)` is one or the other. The wrong program must give just the finding that its marks
ask for, with the words that its case names, and the right one none."""
import subprocess

import pytest

from checking import check, kinds, marked, verdicts
from tools import write

PROLOGUE = """#include <malloc.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vx_spawn.h>
#define APART __attribute__((noinline))
#define TASKS(count) int main(void) { vx_spawn_tasks(count, task, 0); }
#define SPAWNED(body) static void task(int id, void *unused) { body; }
volatile int zero, one = 1, three = 3, four = 4, sink;
"""
FILL = """APART void fill(volatile int *to, int count) {
    for (int i = 0; i < count; i++)
        to[i] = i; // expect: out-of-bounds
}
"""
USE = 'APART void use(void *p) { __asm__ volatile("" : : "r"(p) : "memory"); }\n'

LANES = {
    "different_values": ("'total'", """int total;
        static void task(int id, void *unused) {
            BUG(total += id + 1, atomic_fetch_add((atomic_int *)&total, id)); // expect: data-race
        } TASKS(4)"""),
    "equal_updates": ("'total'", """int total;
        static void task(int id, void *unused) {
            BUG(total++, total = one); // expect: data-race
        } TASKS(4)"""),
    "histogram_of_bytes": ("'bins'", """char bins[4]; int data[] = {0, 1, BUG(1, 2), 3};
        static void task(int id, void *unused) {
            bins[data[id]]++; // expect: data-race
        } TASKS(4)"""),
    "floats": ("'sum'", """float sum[4];
        static void task(int id, void *unused) {
            sum[BUG(id / 2, id)] += 0.5f; // expect: data-race
        } TASKS(4)"""),
    "doubles": ("'sum'", """double sum[4];
        static void task(int id, void *unused) {
            sum[BUG(0, id)] += 1; // expect: data-race
        } TASKS(4)"""),
    "two_sides": ("'out'", """volatile int out[2];
        static void task(int id, void *unused) {
            if (id == 0)
                out[zero] = 5; // expect: data-race
            else if (id == 1)
                out[BUG(0, 1)] = 7; // expect: data-race
        } TASKS(4)"""),
    "sum_in_a_loop": ("'sum'", """int sum[4], data[64] = {1};
        static void task(int id, void *unused) {
            for (int i = 0; i < 4 * four; i++)
                sum[BUG(0, id)] += data[16 * id + i]; // expect: data-race
        } TASKS(4)"""),
    "atomic_stores": ("'last'", """BUG(int, atomic_int) last;
        static void task(int id, void *unused) {
            last = id; // expect: data-race
        } TASKS(16)"""),
}

OVERRUNS = {
    "stack_through_a_call": ("byte 16 of 'b'; 'b' has 16 bytes of stack", FILL + """
        int main(void) { int a[4], b[4], c[4]; fill(a, 4); fill(c, 4); fill(b, BUG(5, 4)); }
        """),
    "stack_below": ("byte -4 of 'b'", USE + """int main(void) {
            int a[4], b[4], c[4];
            use(a), use(c);
            b[zero - BUG(1, 0)] = 1; // expect: out-of-bounds
            use(b);
        }"""),
    "stack_constant": ("byte 16 of 'b'", USE + """int main(void) {
            int a[4], b[4], c[4];
            use(a), use(b), use(c);
            a[0] = c[0] = 1;
            for (int i = 0; i < BUG(5, 4); i++)
                b[i] = i + 2; // expect: out-of-bounds
            use(a), use(b), use(c);
        }"""),
    "stack_of_a_task": ("'own'", """static void task(int id, void *unused) {
            volatile char own[BUG(15, 16)];
            own[id] = 1; // expect: out-of-bounds
        } TASKS(16)"""),
    "stack_scalar": ("'x'", FILL + "int main(void) { int x; fill(&x, one + BUG(1, 0)); }"),
    "stack_aligned": ("'a'", FILL + """
        int main(void) { _Alignas(64) int a[4]; fill(a, four + BUG(1, 0)); }"""),
    "stack_variable_length": ("has 16 bytes", FILL + """
        int main(void) { int a[four], b[2]; fill(b, 2); fill(a, four + BUG(1, 0)); }"""),
    "stack_large": ("'b'", FILL + """int main(void) {
            volatile int a[700], b[700], c[3];
            a[699] = b[0] = b[699] = a[1] = c[2] = b[650] = a[600] = 1;
            fill(a, 700), fill(c, 3), fill(b, BUG(701, 700));
        }"""),
    "stack_through_memory": ("'a'", FILL + """int *volatile kept;
        SPAWNED(if (!id) fill(kept, BUG(5, 4)))
        int main(void) { int a[4]; kept = a; vx_spawn_tasks(4, task, 0); }"""),
    "library_call": ("byte 6 of 'name'", USE + """
        const char *volatile text = BUG("sixsix", "five5");
        int main(void) {
            _Alignas(8) char name[6];
            strcpy(name, text); // expect: out-of-bounds
            use(name);
        }"""),
    "library_tail_call": ("'row'", """char row[16][3];
        static void task(int id, void *unused) {
            memset(row[id], 1, three + BUG(id / 15, 0)); // expect: out-of-bounds
        } TASKS(16)"""),
    "small_static": ("byte 12 of 'small'", """int small[3], next[3];
        int main(void) {
            small[three - BUG(0, 1)] = 5; // expect: out-of-bounds
            return ((volatile int *)next)[1];
        }"""),
    "static_below": ("byte -1 of 'b'", """char a[2], b[2], c[2];
        int main(void) {
            a[zero] = c[zero] = 1;
            sink = b[zero - BUG(1, 0)]; // expect: out-of-bounds
        }"""),
    "static_walk": ("'small'", FILL + "int small[2]; int main(void) { fill(small, BUG(3, 2)); }"),
    "static_pointer": ("'small'", FILL + """int small[2], *volatile p = small;
        int main(void) { fill(p, BUG(3, 2)); }"""),
    "thread_local": ("'own'", FILL + """__thread int own[3];
        int main(void) { fill(own, three + BUG(1, 0)); }"""),
    "chosen": ("'b'", FILL + """int a[4], b[3];
        int main(void) { fill(zero ? a : b, BUG(4, 3)); }"""),
    "malloc": ("byte 32 of 'malloc at k.c:", FILL + """
        int main(void) { fill(malloc(32), BUG(9, 8)); }"""),
    "calloc": ("'calloc at", FILL + "int main(void) { fill(calloc(3, 4), BUG(4, 3)); }"),
    "aligned_alloc": ("has 64 bytes", FILL + """
        int main(void) { fill(aligned_alloc(64, 64), BUG(17, 16)); }"""),
    "posix_memalign": ("has 8 bytes", FILL + """
        int main(void) { void *p; posix_memalign(&p, 32, 8); fill(p, BUG(3, 2)); free(p); }"""),
    "shrunk": ("has 8 bytes", FILL + """
        int main(void) { int *p = malloc(64); fill(p, 16); fill(realloc(p, 8), BUG(3, 2)); }"""),
    "into_the_next_block": ("byte 48 of", USE + """int main(void) {
            int *a = malloc(16), *b = malloc(400);
            use(b);
            a[four * BUG(3, 0)] = 1; // expect: out-of-bounds
            use(a);
        }"""),
    "blocks_of_tasks": ("'malloc at", FILL + """static void task(int id, void *unused) {
            int *p = malloc(4 * id + 4);
            fill(p, id + 1 + BUG(id / 15, 0));
            free(p);
        } TASKS(16)"""),
    "copied_pointer": ("'malloc at", FILL + """int *from, *to;
        int main(void) { from = malloc(6); memcpy(&to, &from, four); fill(to, BUG(2, 1)); }"""),
    "after_free": ("use after free", FILL + """
        int main(void) { int *p = malloc(32); BUG(free(p), 0); fill(p + 4, three); }"""),
    "after_reuse": ("use after free", FILL + """int main(void) {
            int *p = malloc(32);
            fill(p, 8), free(p);
            int *q = malloc(32);
            fill(q, 8), fill(BUG(p, q), 1);
        }"""),
    "after_a_move": ("use after free", FILL + """int main(void) {
            int *p = malloc(8);
            fill(p, 2), fill(malloc(8), 2);
            int *q = realloc(p, 400);
            fill(q, 100), fill(BUG(p, q), 1);
        }"""),
    "double_free": ("double free", """int main(void) {
            void *volatile p = malloc(8), *volatile q = malloc(8);
            free(p);
            free(BUG(p, q)); // expect: out-of-bounds
        }"""),
    "free_inside": ("byte 8 of", """int main(void) {
            char *volatile p = calloc(1, 32);
            free(p + BUG(8, 0)); // expect: out-of-bounds
        }"""),
    "free_static": ("no block of the heap", """int a[8];
        int main(void) {
            void *volatile p = BUG(a + 2, NULL);
            free(p); // expect: out-of-bounds
        }"""),
}

LOCK = """%s lock; int count;
    static void task(int id, void *unused) {
        for (bool done = false; !done;)
            if (%s) {
                count++; // expect: data-race
                %s;
                done = true;
            }
    } TASKS(64)"""
TAKE = "!atomic_exchange_explicit(&lock, 1, %s)"
GIVE = "atomic_store_explicit(&lock, 0, %s)"
FLAG = """%s flag; int data;
    static void task(int id, void *unused) {
        if (id == 0) {
            BUG(%s, 0);
            data = 42; // expect: data-race
            BUG(0, %s);
        } else if (id %% 4 == 0) {
            %s;
            if (data != 42) // expect: data-race
                sink = 1;
        }
    } TASKS(32)"""


def flag_case(kind, raises, waits):
    return "'data'", FLAG % (kind, raises, raises, waits)


ORDER = {
    "lock_without_acquire": ("'count'", LOCK % (
        "atomic_int", TAKE % "BUG(memory_order_relaxed, memory_order_acquire)",
        GIVE % "memory_order_release")),
    "lock_without_release": ("'count'", LOCK % (
        "atomic_int", TAKE % "memory_order_acquire",
        GIVE % "BUG(memory_order_relaxed, memory_order_release)")),
    "lock_of_fences": ("'count'", LOCK % (
        "atomic_int", TAKE % "memory_order_relaxed" + " && (vx_fence(), 1)",
        "BUG(0, vx_fence()), " + GIVE % "memory_order_relaxed")),
    "two_locks": ("'count'", """atomic_int locks[62]; int count;
        static void task(int id, void *unused) {
            atomic_int *lock = &locks[BUG(id / 4 % 2 * 61, 0)];
            for (bool done = false; !done;)
                if (atomic_compare_exchange_strong(lock, &(int){0}, 1)) {
                    count++; // expect: data-race
                    *lock = 0;
                    done = true;
                }
        } TASKS(32)"""),
    "flag": flag_case("atomic_int", "flag = 1", "while (!flag)"),
    "flag_of_a_byte": flag_case("atomic_bool", "flag = 1", "while (!flag)"),
    "volatile_flag": flag_case("volatile int", "(vx_fence(), flag = 1)",
                               "while (!flag); vx_fence()"),
    "relaxed_flag": flag_case(
        "atomic_int", "(atomic_thread_fence(memory_order_release), "
        "atomic_store_explicit(&flag, 1, memory_order_relaxed))",
        "while (!atomic_load_explicit(&flag, memory_order_relaxed)); "
        "atomic_thread_fence(memory_order_acquire)"),
    "last_group": ("'partial'", """int partial[6], total, arrived;
        static void task(void *unused) {
            volatile int *is_last = __local_mem(4);
            if (threadIdx.x == 5) {
                partial[blockIdx.x] = blockIdx.x + 1; // expect: data-race
                BUG(0, vx_fence());
            }
            __syncthreads();
            if (threadIdx.x == 0)
                *is_last = __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED) == 5;
            vx_fence();
            __syncthreads();
            for (int i = 0; *is_last && threadIdx.x == 0 && i < 6 * one; i++)
                total += partial[i]; // expect: data-race
            BUG(0, *is_last && threadIdx.x == 0 && (arrived = 0));
        }
        int main(void) { vx_spawn_threads(1, &(uint32_t){6}, &(uint32_t){8}, task, 0); }"""),
    "chained_scan": ("'sums'", """atomic_int ready[200]; int sums[200];
        static void task(int id, void *unused) {
            if (id % 4)
                return;
            int own = id / 4;
            while (own && !atomic_load_explicit(&ready[own - 1], memory_order_acquire))
                ;
            sums[own] = (own ? sums[own - 1] : 0) + own + 1; // expect: data-race
            atomic_store_explicit(&ready[own], 1, own == BUG(100, -1) ? 0 : memory_order_release);
        } TASKS(800)"""),
    "one_of_many_readers": ("'data'", """int data, copies[8]; atomic_int done[8];
        static void task(int id, void *unused) {
            if (id % 4 == 0 && id) {
                copies[id / 4] = data; // expect: data-race
                done[id / 4] = 1;
            } else if (id == 0) {
                for (int i = 1; i < 8; i++)
                    while (i != BUG(4, 0) && !done[i])
                        ;
                data = 1; // expect: data-race
            }
        } TASKS(32)"""),
    "bytes_of_a_word": ("byte 3 of 'bytes'", """_Alignas(4) volatile char bytes[4];
        static void task(int id, void *unused) {
            if (id % 4 == 0 && id / 4 % 8 < 4)
                bytes[id / 4] = 1; // expect: data-race
            else if (id == 16)
                sink = BUG(bytes[3], 0); // expect: data-race
        } TASKS(32)"""),
}

SPINS = {
    "lanes_of_a_warp": ("of their own warp, but lane 0 cannot go on", """int lock, count;
        static void task(int id, void *unused) {
            while (BUG(1, id % 4 == 0) && __atomic_exchange_n(&lock, 1, 2)); // expect: deadlock
            if (BUG(1, id % 4 == 0))
                count++, __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
        } TASKS(16)"""),
    "counts_and_pauses": ("waits for 'flag'", """atomic_int flag; int rounds[16];
        static void task(int id, void *unused) {
            int count = 0;
            if (id == BUG(16, 0))
                flag = 1;
            for (; id > 3 && !flag; count++) // expect: deadlock
                for (int i = 0; i < 50; i++)
                    __asm__ volatile("");
            rounds[id] = count;
        } TASKS(16)"""),
    "bounded": ("waits for 'zero'", """int main(void) {
            for (int i = 0; !zero && BUG(1, i < 2000000); i++); // expect: deadlock
        }"""),
    "by_the_clock": ("waits for 'zero'", """int main(void) {
            while (!zero && BUG(1, csr_read(VX_CSR_MCYCLE) < 3000000)); // expect: deadlock
        }"""),
    "late_flag": ("waits for 'flag'", """atomic_int flag;
        static void task(int id, void *unused) {
            for (volatile int i = 0; id == 4 && i < 50000; i++);
            if (id == BUG(8, 4))
                flag = 1;
            while (id == 0 && !flag); // expect: deadlock
        } TASKS(8)"""),
}


def build(tools, source, is_wrong, *options):
    choice = "-DBUG(wrong,right)=" + ("wrong" if is_wrong else "right")
    tools.heddle("cc", "-w", choice, *options, write("k.c", source), "-o", "k.elf")


def expect(tools, words, body, *settings, options=()):
    source = PROLOGUE + body
    build(tools, source, True, *options)
    findings = check(tools, "--timeout", 100, *settings, "k.elf")[1]
    if findings[0]["kind"] == "deadlock":  # it also lists where other warps wait
        del findings[0]["locations"][1:]
    wrecks = ("illegal-instruction", "exit-code", "deadlock")  # an overrun goes through
    assert verdicts(findings[:1] + [f for f in findings[1:] if f["kind"] not in wrecks]) == \
        marked(source)
    assert words in findings[0]["message"]
    build(tools, source, False, *options)
    assert not check(tools, "--timeout", 100, *settings, "k.elf")[1]


@pytest.mark.parametrize("name", LANES | OVERRUNS | SPINS)
@pytest.mark.long
def test_bug_and_correction(tools, name, full):
    case = (LANES | OVERRUNS | SPINS)[name]
    expect(tools, *case)
    if full:
        expect(tools, *case, options=["-O0"])
    if full:
        expect(tools, *case, options=["--set=xlen=64"])
    if full and name != "stack_large":
        expect(tools, *case, options=["--machine", "vortex-1.x"])


@pytest.mark.parametrize("settings", ["warps=8", "cores=2"])
@pytest.mark.parametrize("name", ORDER)
def test_order(tools, name, settings, full):
    expect(tools, *ORDER[name], "--set", settings)
    if full:
        expect(tools, *ORDER[name], "--set", settings, options=["--set=xlen=64"])


def test_rv64_has_the_notes_and_the_heap(tools):
    options = ["--set=xlen=64"]
    expect(tools, "'a'", """int a[4], b[4]; atomic_int turn; __thread int own;
        SPAWNED(own += atomic_load(&turn); atomic_store(&turn, id); free(malloc(id + 1)))
        int main(void) {
            vx_spawn_tasks(16, task, 0);
            a[BUG(four, three)] = b[one] + own; // expect: out-of-bounds
        }""", options=options)


def test_a_flag_between_the_cores_first_threads(tools):
    expect(tools, "'data'", """atomic_int flag; int data;
        int main(void) {
            if (vx_core_id() == 0) {
                BUG(flag = 1, 0);
                data = 42; // expect: data-race
                BUG(0, flag = 1);
            } else {
                while (!flag);
                return data * zero; // expect: data-race
            }
        }""", "--set", "cores=2")


def test_lockstep_orders_stores_only_if_that_is_assumed(tools):
    build(tools, PROLOGUE + "volatile int out[4];\nSPAWNED(out[id] = 1; out[3 - id] = 2) TASKS(4)",
          True)
    assert kinds(check(tools, "k.elf")[1]) == {"data-race"}
    assert not check(tools, "--assume-lockstep", "k.elf")[1]


TRICKY = USE + """
APART int sum_back(const int *end, int count) { int s = 0; while (count--) s += *--end; return s; }
APART void concatenate(int *out, int count) {
    int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8}, c[4] = {9, 8, 7, 6};
    use(a), use(b), use(c);
    for (int i = 0; i < count; i++)
        if (i < 4)
            out[i] = ((volatile int *)c)[i];
        else if (i < 8)
            out[i] = ((volatile int *)b)[i - 4];
        else
            out[i] = ((volatile int *)a)[i - 8];
    sink = sum_back(a + 4, four) + sum_back(b + 4, four) + sum_back(c + 4, four);
}
struct node { struct node *next; int count; char text[]; };
static int by_value(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static jmp_buf back;
APART void leave(int depth) { int a[3]; use(a); depth ? leave(depth - 1) : longjmp(back, 1); }
APART int first(int x) { return x + 1; }
APART int second(int x) { return x + 2; }
int (*volatile choices[])(int) = {first, second}, out[12], results[16];
SPAWNED(results[id] = choices[id % 2](id))
int main(void) {
    concatenate(out, 3 * four);
    qsort(out, 12, sizeof *out, by_value);
    sink = sum_back(out + 12, 3 * four);
    struct node *list = NULL;
    for (int i = 0; i < 20; i++) {
        struct node *node = malloc(sizeof *node + 3 + i);
        *node = (struct node){list, snprintf(node->text, 3 + i, "%d", i)};
        list = node;
    }
    for (struct node *next; list; list = next)
        next = list->next, free(strdup(list->text)), free(list);
    char *text = malloc(1), *at = text;
    for (int size = 2; size < 300; size += 37) {
        char *moved = realloc(text, size);
        at += moved - text, text = moved, *at++ = 1;
        use(malloc(size));
    }
    memset(text, 0, malloc_usable_size(text));
    int *aligned = (int *)(((uintptr_t)malloc(79) + 15) & ~15);
    aligned[four] = mallinfo().arena;
    use(aligned);
    if (!setjmp(back))
        leave(three);
    vx_spawn_tasks(16, task, 0);
}"""


@pytest.mark.parametrize("options", [[], ["-O0"], ["--machine", "vortex-1.x"]])
def test_pointers_that_stay_within_their_objects(tools, options):
    build(tools, PROLOGUE + TRICKY, False, *options)
    assert not check(tools, "k.elf")[1]


FOREIGN = FILL + """void *malloc(unsigned), free(void *);
volatile int four = 4;
int small[3], next[3];
char heap[4096];
void *sbrk(int change) { static int used; used += change; return heap + used - change; }
void __retarget_lock_acquire_recursive(void *lock) {}
void __retarget_lock_release_recursive(void *lock) {}
char __lock___libc_recursive_mutex;
APART void work(void) { int a[4], b[4], *p = malloc(8); fill(a, 4), fill(b, 4), fill(next, 3); %s; }
__asm__(".globl _start; _start: li sp, 0xffff0000; call work; li gp, 1; ecall");
"""
LAYOUT = """SECTIONS { . = 0x80000000; .text : { *(.text*) }
    .data : { *(.data* .sdata* .sbss* .bss*) } }"""


@pytest.mark.parametrize("words, call", [
    ("'b'", "fill(b + 1, four - BUG(0, 1))"), ("'small'", "fill(small, four - BUG(0, 1))"),
    ("k.c:14' has 8", "fill(p, BUG(3, 2))"), ("after free", "BUG(free(p), 0), fill(p, 1)")])
def test_another_toolchain(tools, words, call):
    source = "#define APART __attribute__((noipa))\n" + FOREIGN % call
    for choice in ["wrong", "right"]:
        subprocess.run(
            ["riscv64-unknown-elf-gcc", "-march=rv32imf", "-mabi=ilp32f", "-O2", "-g", "-w",
             "-specs=picolibc.specs", "-nostartfiles", "-T", write("k.ld", LAYOUT),
             "-Wl,--no-relax,-e,_start", f"-DBUG(wrong,right)={choice}", write("k.c", source),
             "-o", "k.elf"], check=True)
        findings = check(tools, "--machine", "vortex-2.3", "k.elf")[1]
        assert verdicts(findings) == (marked(source) if choice == "wrong" else [])
        assert all(words in finding["message"] for finding in findings)


@pytest.mark.parametrize("host, expected", [("writes", []), ("waits", ["deadlock"])])
def test_a_kernel_that_polls_for_its_host(tools, host, expected):
    tools.heddle("cc", "-o", "k.vxbin", write("k.c", """#include <vx_intrinsics.h>
        int main(void) { while (!*(volatile int *)csr_read(VX_CSR_MSCRATCH)); }"""))
    findings = check(tools, "--machine", "vortex-2.3", "--timeout", 60, "--",
                     tools.build / "tests/vortex_polled", "k.vxbin", host)[1]
    assert [finding["kind"] for finding in findings] == expected

/* Multiplies two matrices on the GPU of a Raspberry Pi 4, and checks the result.
 *
 * usage: qpu_sgemm [SIZE | M N K]
 *
 * It knows only Linux's v3d driver. The code is beside it, under its own name plus ".bin":
 *   cc -O2 qpu_sgemm.c -o qpu_sgemm && heddle as qpu_sgemm.s -o qpu_sgemm.bin */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

#define NODE "/dev/dri/by-path/platform-fec00000.v3d-card"

struct wait_bo {
    uint32_t handle, pad;
    uint64_t nanoseconds;
};

struct create_bo {
    uint32_t size, flags, handle, address;
};

struct mmap_bo {
    uint32_t handle, flags;
    uint64_t offset;
};

struct submit_csd {
    uint32_t config[7], coefficients[4];
    uint64_t handles;
    uint32_t count, in_sync, out_sync, perfmon;
};

#define WAIT_BO _IOWR('d', 0x41, struct wait_bo)
#define CREATE_BO _IOWR('d', 0x42, struct create_bo)
#define MMAP_BO _IOWR('d', 0x43, struct mmap_bo)
#define SUBMIT_CSD _IOW('d', 0x47, struct submit_csd)

enum { TILE = 16, LARGEST = 8192, CODE_SIZE = 4096 };

struct buffer {
    uint32_t handle, address;
    void *host;
};

struct product {
    uint32_t m, n, k;
    struct buffer a, b, c;
};

static void require(int holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static struct buffer allocate(int node, uint32_t size)
{
    struct create_bo create = {size};
    require(ioctl(node, CREATE_BO, &create) == 0, "CREATE_BO");
    struct mmap_bo map = {create.handle};
    require(ioctl(node, MMAP_BO, &map) == 0, "MMAP_BO");
    void *host = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, node, (off_t)map.offset);
    require(host != MAP_FAILED, "mmap");
    return (struct buffer){create.handle, create.address, host};
}

static struct buffer load_code(int node, const char *program)
{
    char path[4096];
    snprintf(path, sizeof path, "%s.bin", program);
    struct buffer code = allocate(node, CODE_SIZE);
    FILE *file = fopen(path, "rb");
    require(file && fread(code.host, 1, CODE_SIZE, file) > 0, path);
    fclose(file);
    return code;
}

/* Small whole numbers, so that every sum is exact. The check computes them again, because a Pi
 * reads the GPU's buffers slowly. */
static float element(uint32_t index, uint32_t salt)
{
    return (float)((index * 7 + index / 61 + salt) % 16) - 8;
}

static struct buffer make_matrix(int node, uint32_t count, uint32_t salt)
{
    struct buffer matrix = allocate(node, count * 4);
    for (uint32_t i = 0; i < count; i++)
        ((float *)matrix.host)[i] = element(i, salt);
    return matrix;
}

static double seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Returns how long it took. */
static double multiply(int node, struct buffer code, const struct product *p)
{
    const uint32_t values[] = {p->a.address, p->b.address, p->c.address, p->k, p->n * 4};
    struct buffer uniforms = allocate(node, sizeof values);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        ((uint32_t *)uniforms.host)[i] = values[i];

    /* Work-groups in x, y and z; one of 16 to a supergroup; threads less 1; code; uniforms. */
    uint32_t across = p->n / TILE, down = p->m / TILE;
    uint32_t handles[] = {code.handle, uniforms.handle, p->a.handle, p->b.handle, p->c.handle};
    struct submit_csd job = {{across << 16, down << 16, 1 << 16, 1 << 8 | TILE, across * down - 1,
                              code.address, uniforms.address},
                             .handles = (uintptr_t)handles,
                             .count = sizeof handles / sizeof *handles};
    struct wait_bo wait = {p->c.handle, .nanoseconds = UINT64_C(3600) * 1000 * 1000 * 1000};
    double start = seconds();
    require(ioctl(node, SUBMIT_CSD, &job) == 0, "SUBMIT_CSD");
    require(ioctl(node, WAIT_BO, &wait) == 0, "WAIT_BO");
    return seconds() - start;
}

static uint32_t count_errors(const struct product *p)
{
    float *b = calloc((size_t)p->k * p->n, sizeof *b);
    require(b != NULL, "calloc");
    for (uint32_t i = 0; i < p->k * p->n; i++)
        b[i] = element(i, 5);
    uint32_t errors = 0;
    for (size_t i = 0; i < p->m; i++) {
        float row[LARGEST] = {0};
        for (size_t k = 0; k < p->k; k++) {
            float a = element((uint32_t)(i * p->k + k), 0);
            for (size_t j = 0; j < p->n; j++)
                row[j] += a * b[k * p->n + j];
        }
        for (size_t j = 0; j < p->n; j++)
            errors += row[j] != ((float *)p->c.host)[i * p->n + j];
    }
    free(b);
    return errors;
}

/* 0 if the text is no size. */
static uint32_t parse_size(const char *text)
{
    char *end;
    unsigned long size = strtoul(text, &end, 10);
    return *end || size > LARGEST ? 0 : (uint32_t)size;
}

int main(int argc, char **argv)
{
    uint32_t size = argc == 1 ? 512 : argc == 2 ? parse_size(argv[1]) : 0;
    struct product p = {size, size, size};
    if (argc == 4)
        p = (struct product){parse_size(argv[1]), parse_size(argv[2]), parse_size(argv[3])};
    if (!p.m || !p.n || !p.k || p.m % TILE || p.n % TILE) {
        fprintf(stderr, "usage: %s [SIZE | M N K], each up to %d; M and N in steps of %d\n",
                argv[0], LARGEST, TILE);
        return 2;
    }
    int node = open(NODE, O_RDWR);
    require(node >= 0, NODE);
    p.a = make_matrix(node, p.m * p.k, 0);
    p.b = make_matrix(node, p.k * p.n, 5);
    p.c = make_matrix(node, p.m * p.n, 9);

    double time = multiply(node, load_code(node, argv[0]), &p);
    uint32_t errors = count_errors(&p);
    printf("sgemm of %u x %u x %u: %.6f s, %.2f GFLOPS, %s\n", p.m, p.n, p.k, time,
           2e-9 * p.m * p.n * p.k / time, errors ? "WRONG" : "right");
    return errors != 0;
}

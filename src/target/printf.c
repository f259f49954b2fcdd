#include "target/printf.h"

#include "base/digest.h"

#include <stdio.h>

/* One lane's call. */
struct formatter {
    const struct page *pages;
    const uint64_t *next, *end; /* the arguments left */
    bool has_floats;            /* and not doubles */
    struct bytes *out;
    bool has_wide_pointers;
    uint32_t bad_address; /* after a failure */
};

/* %[flags][width][.precision][vN][length]letter */
struct conversion {
    char flags[8];
    int width, precision;    /* the precision is -1 if there is none */
    unsigned elements, bits; /* 0 bits are those of a pointer */
    char letter;
};

/* Missing arguments read as zero. */
static uint64_t next_argument(struct formatter *f)
{
    return f->next < f->end ? *f->next++ : 0;
}

/* Copies a string out of guest memory, where another thread could be changing it. */
static bool read_string(struct formatter *f, uint32_t address, size_t most, struct bytes *string)
{
    for (; string->size < most && !string->failed; address++) {
        const uint8_t *host =
            page_reach(&f->pages[address >> GUEST_PAGE_BITS], address, 1, ACCESS_READ);
        f->bad_address = address;
        if (!host)
            return false;
        uint8_t c = *host;
        if (!c)
            break;
        bytes_append(string, &c, 1);
    }
    return true;
}

static int parse_number(const char **at)
{
    enum { LARGEST = 4096 };
    int number = 0;
    for (; **at >= '0' && **at <= '9'; (*at)++)
        number = MIN(number * 10 + (**at - '0'), LARGEST);
    return number;
}

static unsigned parse_length(const char **at)
{
    static const struct {
        const char *letters;
        unsigned bits;
    } LENGTHS[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 0}};
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++)
        if (starts_with(*at, LENGTHS[i].letters)) {
            *at += strlen(LENGTHS[i].letters);
            return LENGTHS[i].bits;
        }
    return 32;
}

/* `at` points just past the '%'. Returns the end of the conversion. */
static const char *parse_conversion(const char *at, struct conversion *c)
{
    *c = (struct conversion){.precision = -1, .elements = 1};
    for (; *at && strchr("-+ #0", *at); at++)
        if (!strchr(c->flags, *at))
            c->flags[strlen(c->flags)] = *at;
    c->width = parse_number(&at);
    if (*at == '.') {
        at++;
        c->precision = parse_number(&at);
    }
    if (*at == 'v') {
        at++;
        int elements = parse_number(&at);
        c->elements = (unsigned)MIN(elements, 16);
    }
    c->bits = parse_length(&at);
    c->letter = *at;
    return at + (*at != '\0');
}

static bool print_string(struct formatter *f, const struct conversion *c, uint32_t address)
{
    struct bytes string = {0};
    bool readable =
        read_string(f, address, c->precision < 0 ? SIZE_MAX : (size_t)c->precision, &string);
    bytes_printf(f->out, strchr(c->flags, '-') ? "%-*s" : "%*s", c->width, bytes_text(&string));
    bytes_free(&string);
    return readable;
}

/* The host's printf does the work, with a format made only of parts that were checked. */
#pragma clang diagnostic ignored "-Wformat-nonliteral"
static void print_number(struct formatter *f, const struct conversion *c, uint64_t value)
{
    bool is_integer = strchr("diouxX", c->letter) != NULL;
    char format[32];
    snprintf(format, sizeof format, "%%%s*.*%s%c", c->flags, is_integer ? "ll" : "", c->letter);
    if (!is_integer)
        bytes_printf(f->out, format, c->width, c->precision,
                     f->has_floats ? __builtin_bit_cast(float, (uint32_t)value)
                                   : __builtin_bit_cast(double, value));
    else if (c->letter == 'd' || c->letter == 'i')
        bytes_printf(f->out, format, c->width, c->precision,
                     (long long)sign_extend(value, c->bits));
    else
        bytes_printf(f->out, format, c->width, c->precision,
                     (unsigned long long)(value & low_bits(c->bits)));
}

static bool print_element(struct formatter *f, const struct conversion *c)
{
    uint64_t value = next_argument(f);
    int width = strchr(c->flags, '-') ? -c->width : c->width;
    if (c->letter == 's')
        return print_string(f, c, (uint32_t)value);
    if (c->letter == 'c')
        bytes_printf(f->out, "%*c", width, (unsigned char)value);
    else if (c->letter == 'p')
        bytes_printf(f->out, "%#*llx", width, (unsigned long long)value);
    else
        print_number(f, c, value);
    return true;
}

/* What is no valid conversion is printed as it stands. */
static bool print_format(struct formatter *f, const char *at)
{
    while (*at) {
        size_t plain = strcspn(at, "%");
        bytes_append(f->out, at, plain);
        at += plain;
        if (!*at)
            break;
        struct conversion c;
        const char *start = at;
        at = parse_conversion(at + 1, &c);
        c.bits = c.bits ? c.bits : 32U << f->has_wide_pointers;
        if (c.letter == '%' || !c.letter || !strchr("diouxXfFeEgGaAcsp", c.letter)) {
            bytes_append(f->out, start, c.letter == '%' ? 1 : (size_t)(at - start));
            continue;
        }
        for (unsigned i = 0; i < c.elements; i++) {
            bytes_append_text(f->out, i ? "," : "");
            if (!print_element(f, &c))
                return false;
        }
    }
    return true;
}

void note_printed(_Atomic uint64_t *sum, const void *text, size_t size)
{
    atomic_fetch_add_explicit(sum, digest_of(text, size).low, memory_order_relaxed);
}

/* The first argument is the format. */
static bool print_call(struct formatter *f, _Atomic uint64_t *sum)
{
    struct bytes format = {0};
    size_t start = f->out->size;
    bool printed = read_string(f, (uint32_t)next_argument(f), SIZE_MAX, &format) &&
                   print_format(f, bytes_text(&format));
    note_printed(sum, bytes_text(f->out) + start, f->out->size - start);
    bytes_free(&format);
    return printed;
}

static bool print_lanes(struct printer *printer, const struct lir_call *call,
                        struct timeslice *timeslice)
{
    const lir_reg *operands = timeslice->layout->program->call_operands.at + call->first;
    uint64_t *words = calloc(call->reads + 1, sizeof *words);
    bool printed = true;
    EACH_LANE (lane, words ? timeslice->warp->mask : 0) {
        for (uint32_t i = 0; i < call->reads; i++)
            words[i] = timeslice_read(timeslice, operands[i], lane);
        struct formatter f = {
            timeslice->pages,
            words,
            words + call->reads,
            false,
            &printer->text,
            lir_reg_size(timeslice->layout->program, call->reads ? *operands : 0) == 8};
        printed =
            printed && (print_call(&f, printer->sum) ||
                        timeslice_fail(timeslice, FAULT_UNMAPPED, (unsigned)lane, f.bad_address));
    }
    free(words);
    return printed;
}

void print_records(const struct page *pages, void *buffer, size_t size, _Atomic uint64_t *sum)
{
    struct bytes text = {0};
    const uint64_t *record = buffer, *end = record + size / sizeof *record;
    for (; record < end && *record > 1 && *record <= (uint64_t)(end - record); record += *record) {
        struct formatter f = {pages, record + 1, record + *record, true, &text};
        if (!print_call(&f, sum))
            fprintf(stderr, "heddle: printf was given a string at the invalid address 0x%08x\n",
                    f.bad_address);
    }
    if (text.size) {
        fwrite(text.data, 1, text.size, stdout);
        fflush(stdout);
    }
    bytes_free(&text);
    memset(buffer, 0, size);
}

static int in_order(const void *a, const void *b)
{
    const struct printed *left = a, *right = b;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return (left->start > right->start) - (left->start < right->start);
}

/* Through stdio, so that it falls in the right place among the host program's own output. */
static void flush_locked(struct printer *printer)
{
    if (printer->pieces.count) {
        qsort(printer->pieces.at, printer->pieces.count, sizeof *printer->pieces.at, in_order);
        EACH (piece, printer->pieces)
            fwrite(printer->text.data + piece->start, 1, piece->size, stdout);
        fflush(stdout);
    }
    bytes_free(&printer->text);
    ARRAY_FREE(printer->pieces);
}

bool printer_call(struct printer *printer, const struct lir_call *call, struct timeslice *timeslice)
{
    pthread_mutex_lock(&printer->lock);
    size_t start = printer->text.size;
    bool printed = print_lanes(printer, call, timeslice);
    struct printed piece = {timeslice->group, start, printer->text.size - start};
    if ((piece.size && !ARRAY_PUSH(printer->pieces, piece)) ||
        printer->text.size >= PRINTF_BUFFER_SIZE)
        flush_locked(printer);
    pthread_mutex_unlock(&printer->lock);
    return printed;
}

void printer_flush(struct printer *printer)
{
    pthread_mutex_lock(&printer->lock);
    flush_locked(printer);
    pthread_mutex_unlock(&printer->lock);
}

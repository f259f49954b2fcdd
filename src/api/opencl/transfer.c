/* Reading, writing, copying and filling buffers. A plain transfer is a rectangle of one row. */
#include "api/opencl/transfer.h"

#include "api/opencl/check_unwritten.h"
#include "api/opencl/shared.h"
#include "device/transfers.h"

struct transfer {
    struct action action;
    cl_mem source, target; /* NULL for the host's memory */
    struct rows from, to;
};

/* A copy within the device's memory takes along which bytes have a value. */
static void tell_checker(const struct transfer *t)
{
    for (size_t row = 0; row < row_count(&t->to); row++) {
        uint32_t to = address_of_byte(t->target, row_at(&t->to, row)),
                 from = address_of_byte(t->source, row_at(&t->from, row));
        if (to && from && !t->source == !t->target)
            written_copy(&gpu()->written, to, from, (uint32_t)t->to.region[0]);
        else
            mark_written(t->target, row_at(&t->to, row), t->to.region[0]);
    }
}

static struct usage source_of(const struct transfer *t)
{
    return (struct usage){t->source, t->from, .reads = true};
}

static struct usage destination_of(const struct transfer *t)
{
    return (struct usage){t->target, t->to, .writes = true};
}

/* If both ends are the host's, it is the result that the host must wait for. */
static void announce_transfer(struct action *action, bool blocks)
{
    const struct transfer *t = (struct transfer *)action;
    struct usage end = !t->target && host_may_reach(t->to.start) ? destination_of(t) : source_of(t);
    if (!blocks && !end.object && host_may_reach(end.rows.start))
        hazards_watch(action->order, &end);
}

static void check_fetch(const struct transfer *t, const struct usage *source)
{
    if (t->target || !host_may_reach(t->to.start))
        return;
    hazards_note_fetch();
    if (t->source || !host_may_reach(t->from.start))
        unwritten_check(t->action.order, source);
}

static bool is_on_device(cl_mem buffer, const struct rows *rows)
{
    return buffer || shared_find(rows->start).block.start;
}

static enum transfer_kind kind_of(const struct transfer *t)
{
    bool is_from_device = is_on_device(t->source, &t->from);
    if (is_from_device == is_on_device(t->target, &t->to))
        return TRANSFER_COPY;
    return is_from_device ? TRANSFER_READ : TRANSFER_WRITE;
}

static cl_int run_transfer(struct action *action)
{
    const struct transfer *t = (struct transfer *)action;
    if (t->source)
        mappings_check(t->source, ACCESS_READ, "the source");
    if (t->target)
        mappings_check(t->target, ACCESS_WRITE, "the destination");
    struct usage uses[] = {source_of(t), destination_of(t)};
    hazards_before(action->order, uses, COUNT_OF(uses));
    for (size_t row = 0; row < row_count(&t->to); row++)
        memmove(row_at(&t->to, row), row_at(&t->from, row), t->to.region[0]);
    hazards_after(action->order, uses, COUNT_OF(uses), NULL);
    if (gpu()->settings.checks)
        check_fetch(t, uses);
    if (settings_track(&gpu()->settings))
        tell_checker(t);
    if (gpu()->settings.notes_transfers)
        note_transfer(&gpu()->settings, current_call, kind_of(t), rows_size(&t->to));
    return CL_COMPLETE;
}

static void release_transfer(struct action *action)
{
    const struct transfer *transfer = (struct transfer *)action;
    drop(transfer->source);
    drop(transfer->target);
}

/* The offset of a point, or SIZE_MAX if it overflows. */
static size_t offset_of(const struct end *end, size_t x, size_t y, size_t z)
{
    bool overflows = __builtin_mul_overflow(y, end->row_pitch, &y) ||
                     __builtin_mul_overflow(z, end->slice_pitch, &z) ||
                     __builtin_add_overflow(x, y, &x) || __builtin_add_overflow(x, z, &x);
    return overflows ? SIZE_MAX : x;
}

/* Fills in default pitches, checks the bounds, and finds the first byte. */
static cl_int locate(struct end *end, const size_t region[3])
{
    if (!end->origin || (!end->buffer && !end->host))
        return REFUSE(CL_INVALID_VALUE, "%s is NULL", end->origin ? "ptr" : "an origin");
    end->row_pitch = end->row_pitch ? end->row_pitch : region[0];
    size_t least_slice = offset_of(end, 0, region[1], 0);
    end->slice_pitch = end->slice_pitch ? end->slice_pitch : least_slice;
    if (end->row_pitch < region[0] || end->slice_pitch < least_slice)
        return REFUSE(CL_INVALID_VALUE,
                      "a row pitch of %zu and a slice pitch of %zu do not suit the region",
                      end->row_pitch, end->slice_pitch);

    size_t start = offset_of(end, end->origin[0], end->origin[1], end->origin[2]);
    size_t extent = offset_of(end, region[0], region[1] - 1, region[2] - 1);
    if (end->buffer)
        TRY(check_range(end->buffer, start, extent));
    else if (start > PTRDIFF_MAX || extent > PTRDIFF_MAX)
        return REFUSE(CL_INVALID_VALUE, "the origin and the size reach beyond the host's memory");
    end->start = (end->buffer ? end->buffer->content : (uint8_t *)end->host) + start;
    return CL_SUCCESS;
}

static cl_int check_access(const struct transfer *t)
{
    if (!t->target && t->source)
        return host_may_read(t->source)
                   ? CL_SUCCESS
                   : REFUSE(CL_INVALID_OPERATION, "the buffer's CL_MEM_HOST flag forbids reading");
    if (!t->source && t->target)
        return host_may_write(t->target)
                   ? CL_SUCCESS
                   : REFUSE(CL_INVALID_OPERATION, "the buffer's CL_MEM_HOST flag forbids writing");
    if (t->source == t->target && t->from.row_pitch != t->to.row_pitch &&
        t->from.slice_pitch != t->to.slice_pitch)
        return REFUSE(CL_INVALID_VALUE, "src_buffer is dst_buffer, but both pitches differ");
    bool share_memory = !t->source || root_of(t->source) == root_of(t->target);
    return share_memory && rows_overlap(&t->from, &t->to)
               ? REFUSE(CL_MEM_COPY_OVERLAP, "the source and the destination overlap")
               : CL_SUCCESS;
}

cl_int enqueue_transfer(const struct enqueue *args, struct end from, struct end to,
                        const size_t *region)
{
    if (!region || !region[0] || !region[1] || !region[2])
        return REFUSE(CL_INVALID_VALUE, "the size or the region is empty");
    TRY(locate(&from, region));
    TRY(locate(&to, region));
    struct transfer transfer = {{run_transfer, release_transfer, .announce = announce_transfer},
                                from.buffer,
                                to.buffer,
                                rows_of(&from, region),
                                rows_of(&to, region)};
    TRY(check_access(&transfer));
    struct transfer *action = malloc(sizeof *action);
    if (!action)
        return CL_OUT_OF_HOST_MEMORY;
    *action = transfer;
    hold(from.buffer);
    hold(to.buffer);
    return enqueue_submit(args, &action->action);
}

static bool has_whole_rows(struct end end, const size_t region[3])
{
    return end.slice_pitch % MAX(end.row_pitch ? end.row_pitch : region[0], 1U) == 0;
}

static cl_int enqueue_rectangle(const struct enqueue *args, struct end from, struct end to,
                                const size_t *region)
{
    if (region && (!has_whole_rows(from, region) || !has_whole_rows(to, region)))
        return REFUSE(CL_INVALID_VALUE, "a slice pitch is no multiple of its row pitch");
    return enqueue_transfer(args, from, to, region);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_READ_BUFFER, wait_count, wait_list, event, blocks};
    TRY(check_buffer_for(&args, buffer, "buffer"));
    return enqueue_transfer(&args, (struct end){buffer, NULL, AT(offset)},
                            (struct end){NULL, host, AT(0)}, ROW(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint wait_count,
                            const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_WRITE_BUFFER, wait_count, wait_list, event, blocks};
    TRY(check_buffer_for(&args, buffer, "buffer"));
    return enqueue_transfer(&args, (struct end){NULL, host, AT(0)},
                            (struct end){buffer, NULL, AT(offset)}, ROW(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_COPY_BUFFER, wait_count, wait_list, event};
    TRY(check_buffer_for(&args, from, "src_buffer"));
    TRY(check_buffer_for(&args, to, "dst_buffer"));
    return enqueue_transfer(&args, (struct end){from, NULL, AT(from_offset)},
                            (struct end){to, NULL, AT(to_offset)}, ROW(size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_READ_BUFFER_RECT, wait_count, wait_list, event,
                           blocks};
    TRY(check_buffer_for(&args, buffer, "buffer"));
    return enqueue_rectangle(
        &args, (struct end){buffer, NULL, origin, row_pitch, slice_pitch},
        (struct end){NULL, host, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_WRITE_BUFFER_RECT, wait_count, wait_list, event,
                           blocks};
    TRY(check_buffer_for(&args, buffer, "buffer"));
    return enqueue_rectangle(
        &args, (struct end){NULL, host, host_origin, host_row_pitch, host_slice_pitch},
        (struct end){buffer, NULL, origin, row_pitch, slice_pitch}, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_COPY_BUFFER_RECT, wait_count, wait_list, event};
    TRY(check_buffer_for(&args, from, "src_buffer"));
    TRY(check_buffer_for(&args, to, "dst_buffer"));
    return enqueue_rectangle(
        &args, (struct end){from, NULL, from_origin, from_row_pitch, from_slice_pitch},
        (struct end){to, NULL, to_origin, to_row_pitch, to_slice_pitch}, region);
}

struct fill {
    struct action action;
    cl_mem target;
    struct rows to;
    uint8_t pattern[DEVICE_ALIGNMENT]; /* repeated to fill this */
};

static cl_int run_fill(struct action *action)
{
    const struct fill *fill = (struct fill *)action;
    if (fill->target)
        mappings_check(fill->target, ACCESS_WRITE, "the destination");
    struct usage use = {fill->target, fill->to, .writes = true};
    uint32_t use_count = fill->to.region[0] != 0;
    hazards_before(action->order, &use, use_count);
    for (size_t row = 0; row < row_count(&fill->to); row++) {
        uint8_t *to = row_at(&fill->to, row);
        size_t done = 0;
        for (; done + sizeof fill->pattern <= fill->to.region[0]; done += sizeof fill->pattern)
            memcpy(to + done, fill->pattern, sizeof fill->pattern);
        memcpy(to + done, fill->pattern, fill->to.region[0] - done);
        mark_written(fill->target, to, fill->to.region[0]);
    }
    hazards_after(action->order, &use, use_count, NULL);
    note_transfer(&gpu()->settings, current_call, TRANSFER_FILL, rows_size(&fill->to));
    return CL_COMPLETE;
}

static void release_fill(struct action *action)
{
    drop(((struct fill *)action)->target);
}

cl_int enqueue_fill(const struct enqueue *args, struct end to, const size_t region[3],
                    const void *pattern, size_t pattern_size)
{
    struct fill *fill = malloc(sizeof *fill);
    if (!fill)
        return CL_OUT_OF_HOST_MEMORY;
    *fill = (struct fill){{run_fill, release_fill}, to.buffer, rows_of(&to, region)};
    hold(to.buffer);
    for (size_t i = 0; i < sizeof fill->pattern; i += pattern_size)
        memcpy(fill->pattern + i, pattern, pattern_size);
    return enqueue_submit(args, &fill->action);
}

cl_int check_pattern(const void *pattern, size_t pattern_size, size_t offset, size_t size)
{
    if (!pattern || !pattern_size || DEVICE_ALIGNMENT % pattern_size)
        return REFUSE(CL_INVALID_VALUE,
                      "pattern is NULL, or pattern_size %zu is no power of two up to %d",
                      pattern_size, DEVICE_ALIGNMENT);
    if (offset % pattern_size || size % pattern_size)
        return REFUSE(CL_INVALID_VALUE,
                      "offset %zu and size %zu are not multiples of pattern_size %zu", offset, size,
                      pattern_size);
    return CL_SUCCESS;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
    NOTE_CALL();
    struct enqueue args = {queue, CL_COMMAND_FILL_BUFFER, wait_count, wait_list, event};
    TRY(check_buffer_for(&args, buffer, "buffer"));
    TRY(check_pattern(pattern, pattern_size, offset, size));
    TRY(check_range(buffer, offset, size));
    return enqueue_fill(&args, (struct end){buffer, .start = buffer->content + offset}, ROW(size),
                        pattern, pattern_size);
}

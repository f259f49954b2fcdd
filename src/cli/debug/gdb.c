#include "cli/debug/gdb.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/supervise.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

enum { INTERRUPT = 3, LONGEST_PACKET = 1 << 16 };

bool gdb_open(struct gdb *gdb, const char *where, struct diag *diag)
{
    bool is_piped = same_text(where, "-");
    *gdb = (struct gdb){-1, is_piped ? STDIN_FILENO : -1, is_piped ? STDOUT_FILENO : -1};
    uint64_t number;
    if (is_piped)
        return true;
    if (!text_to_count(where, &number) || number > UINT16_MAX)
        return FAIL(diag, "--gdb: expected - or the number of a port, not '%s'", where);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)number), {htonl(INADDR_LOOPBACK)}};
    gdb->port = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return (gdb->port >= 0 &&
            setsockopt(gdb->port, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
            bind(gdb->port, (void *)&address, sizeof address) == 0) ||
           FAIL(diag, "--gdb: cannot listen on port %s: %m", where);
}

void gdb_close(struct gdb *gdb)
{
    if (gdb->port >= 0) {
        close(gdb->port);
        close(gdb->in);
    }
    bytes_free(&gdb->packet);
}

/* Only once there is a kernel to look at, since GDB waits for no answer for long. */
static void await_connection(struct gdb *gdb)
{
    struct sockaddr_in address = {0};
    if (listen(gdb->port, 1) != 0 ||
        getsockname(gdb->port, (void *)&address, &(socklen_t){sizeof address}) != 0) {
        diag_print(0, "--gdb: cannot listen: %m");
        return;
    }
    diag_print(0, "waiting for GDB: target remote 127.0.0.1:%u", ntohs(address.sin_port));
    gdb->in = gdb->out = accept4(gdb->port, NULL, NULL, SOCK_CLOEXEC);
    setsockopt(gdb->in, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    shutdown(gdb->port, SHUT_RDWR);
}

static bool fill(struct gdb *gdb)
{
    if (gdb->first < gdb->end)
        return true;
    ssize_t size = read(gdb->in, gdb->waiting, sizeof gdb->waiting);
    gdb->first = 0;
    gdb->end = (size_t)MAX(size, 0);
    return size > 0;
}

static int next_byte(struct gdb *gdb)
{
    return fill(gdb) ? (unsigned char)gdb->waiting[gdb->first++] : EOF;
}

/* The connection loses nothing, so the checksum is passed over. */
static bool read_packet(struct gdb *gdb)
{
    int byte;
    while ((byte = next_byte(gdb)) != '$' && byte != EOF)
        continue;
    bytes_clear(&gdb->packet);
    while (byte != EOF && (byte = next_byte(gdb)) != '#' && gdb->packet.size < LONGEST_PACKET)
        bytes_append(&gdb->packet, &(char){(char)byte}, 1);
    return byte == '#' && next_byte(gdb) != EOF && next_byte(gdb) != EOF &&
           (gdb->needs_no_acks || file_write_descriptor(gdb->out, "+", 1));
}

const char *gdb_read(struct gdb *gdb)
{
    struct signal_window window = supervise_open_window();
    if (gdb->in < 0)
        await_connection(gdb);
    bool is_read;
    while ((is_read = read_packet(gdb)) && same_text(bytes_text(&gdb->packet), "QStartNoAckMode")) {
        gdb_send(gdb, "OK");
        gdb->needs_no_acks = true;
    }
    return supervise_close_window(&window) || !is_read ? NULL : bytes_text(&gdb->packet);
}

void gdb_send(struct gdb *gdb, const char *packet)
{
    struct bytes framed = {0};
    unsigned sum = 0;
    for (const char *letter = packet; *letter; letter++)
        sum += (unsigned char)*letter;
    bytes_printf(&framed, "$%s#%02x", packet, sum % 256);
    file_write_descriptor(gdb->out, framed.data, framed.size);
    bytes_free(&framed);
}

/* A packet waits for the next stop. */
int gdb_descriptor(const struct gdb *gdb)
{
    return gdb->first < gdb->end && gdb->waiting[gdb->first] == '$' ? -1 : gdb->in;
}

enum gdb_news gdb_take_news(struct gdb *gdb)
{
    if (!fill(gdb))
        return GDB_HAS_GONE;
    enum gdb_news news = GDB_IS_QUIET;
    while (gdb->first < gdb->end && gdb->waiting[gdb->first] != '$')
        news = next_byte(gdb) == INTERRUPT ? GDB_INTERRUPTS : news;
    return news;
}

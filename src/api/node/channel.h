/* How a program under an emulator talks to its native server.
 *
 * For each request it makes a pair of sockets, and sends one of them along. On that, the server
 * asks for whatever it needs of the program, and at last replies. So threads never share one. */
#pragma once

#include "api/node/label.h"
#include "api/node/request.h"

#include <sys/types.h>

/* The server's descriptor on which requests come. */
enum { SERVER_SOCKET = 3 };

enum { LARGEST_COPY = 32 << 10 };

enum question_kind {
    ASK_READ,     /* address, size; the answer is the bytes, or none */
    ASK_WRITE,    /* address, size, and the bytes in the next packet */
    ASK_MAP,      /* the file that comes along, from the offset `address` */
    ASK_TAKE,     /* the file that comes along */
    ASK_IDENTIFY, /* the program's descriptor `address` */
    TELL_WAIT,    /* these two have no answer */
    TELL_REPLY,
};

struct question {
    uint64_t kind, address, size;
    struct node_reply reply;
};

struct answer {
    int64_t error;
    uint64_t value; /* a mapping or a descriptor */
    struct label label;
};

/* One packet, with a descriptor unless that is -1. Sending goes on after a signal. Receiving gives
 * what recv does, and `file` may be NULL if none is due. */
bool channel_send(int socket, const void *data, size_t size, int file);
ssize_t channel_receive(int socket, void *data, size_t size, int *file);

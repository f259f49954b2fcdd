/* A node's descriptor is an idle socket, and so is a sync file's. Its abstract name says what it
 * stands for. So a program may copy and close it by any means, and the name is taken for as long
 * as any process has it open. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum label_kind { LABEL_NONE, LABEL_NODE, LABEL_FENCE, LABEL_SERVER, LABEL_MAILBOX, LABEL_VCSM };

struct label {
    uint64_t kind;
    uint64_t id;    /* the socket's inode; that of a node names its client */
    uint64_t value; /* a node's minor number, or a fence's job */
};

/* Fills in the id. False with errno. */
bool label_attach(int socket, struct label *label);
/* Of any descriptor. It leaves errno as it was. */
struct label label_of(int file);
bool label_is_taken(struct label label);

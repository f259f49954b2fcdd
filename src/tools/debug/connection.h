/* How a process that has stopped talks with the heddle command, which has the terminal or GDB:
 * through a socket in the session's folder. Each stop is one connection, so stops take turns. */
#pragma once

#include "base/bytes.h"

enum message {
    MESSAGE_NONE,    /* the other end has gone */
    MESSAGE_FINDING, /* is answered by a line that is empty unless there is a new error */
    MESSAGE_TEXT,    /* for the user, or a packet for GDB */
    MESSAGE_ASK,     /* is answered by a line: the next command, or packet */
    MESSAGE_LINE,
    MESSAGE_QUIT,
    MESSAGE_RESTART,
};

/* These give a descriptor, or -1 with errno. */
int connection_listen(const char *folder);
int connection_connect(const char *folder);

void connection_send(int connection, enum message kind, const char *text);
enum message connection_receive(int connection, struct bytes *text);

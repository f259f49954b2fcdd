/* A bounded folder of results by content. Any trouble with it only makes it miss. */
#pragma once

#include "base/bytes.h"

/* Adds to a key what changes when a tool is replaced. False, with errno, if it is not there. */
bool cache_key_add_tool(struct bytes *key, const char *path);

/* With an empty `folder` these do nothing. */
bool disk_cache_get(const char *folder, const struct bytes *key, struct bytes *value);
void disk_cache_put(const char *folder, const struct bytes *key, const struct bytes *value);

/* The roll of a run: an empty file in the journal's folder, by which the command learns whether it
 * has heard all. A process that has a device holds a lock on it. One that could not record
 * something removes it, which takes neither room on the disk nor a descriptor. */
#pragma once

#include "base/util.h"

/* Until this process ends or runs another program. One that is forked from it must join anew. With
 * an empty `folder` these two do nothing. */
void roll_join(const char *folder);
/* Leaves errno as it was. */
void roll_note_loss(const char *folder);

/* For the command. The first is false, with errno, if the disk fails. */
bool roll_create(const char *folder);
bool roll_is_empty(const char *folder);
bool roll_has_loss(const char *folder);

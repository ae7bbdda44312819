/* Detects files that a power cut caught before they reached the disk, and so left empty, short,
 * or filled with zeros. Checking for that on resuming costs far less than syncing each file. */
#ifndef VF_IO_STORE_INTACT_H
#define VF_IO_STORE_INTACT_H

#include "io/directory.h"
#include "io/store/series.h"

/* Whether an open file holds nothing but zeros, if anything. */
bool vf_is_blank(int fd);

/* The size of a regular file, or -1 if it is missing, begins with zeros, or is shorter than its
 * format says. */
off_t vf_intact_size(const vf_directory *directory, const char *name);

/* Whether all of its files are there and intact, and no smaller than when they were written. */
bool vf_series_is_intact(const vf_directory *directory, const vf_series *series);

#endif

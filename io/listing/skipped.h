/* The files in searched directories that were skipped, although they could be footage. */
#ifndef VF_IO_LISTING_SKIPPED_H
#define VF_IO_LISTING_SKIPPED_H

#include "io/jobs.h"

/* Whether the name ends like a document's, a sound's or another file's that is never footage. */
bool vf_has_non_media_extension(const char *name);

/* Counts a file unless it is empty or text, which only the first of an extension is opened to see.
 * The path must last as long as `skipped`. */
void vf_skipped_add(vf_skipped *skipped, const char *path);

#endif

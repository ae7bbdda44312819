/* Many recorders begin a file with the last seconds of the one before, packet for packet. */
#ifndef VF_IO_INPUT_OVERLAP_H
#define VF_IO_INPUT_OVERLAP_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    double seconds;
    int64_t frames;
} vf_overlap;

/* How much of the later video's start is the earlier one's end. Their names, which have whole
 * seconds, suggest so many. Only equal packets count, since a wrong clock or frame rate also makes
 * files seem to overlap. It is 0 if a file cannot be read, or if either has nothing of its own. */
vf_overlap vf_overlap_of(const char *earlier, const char *later, double suggested,
                         const atomic_int *interrupt);

#endif

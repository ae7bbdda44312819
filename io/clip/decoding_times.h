/* Makes decoding times for video packets of which only the display times are known: they are the
 * display times in order, as many packets late as are reordered. */
#ifndef VF_IO_CLIP_DECODING_TIMES_H
#define VF_IO_CLIP_DECODING_TIMES_H

#include <libavcodec/packet.h>
#include <stdbool.h>

enum { VF_MAX_REORDERING = 16 };

/* Starts as zero, but for the reordering. */
typedef struct {
    int reordering; /* at most so many packets come before any one and are shown after it */
    int64_t pending[VF_MAX_REORDERING + 1];
    int pending_count;
    bool started;
    int64_t last;
} vf_decoding_times;

/* Sets the dts of the next packet, which has a pts from 0 up and a duration. The pts is delayed if
 * it would be earlier. */
void vf_set_decoding_time(vf_decoding_times *times, AVPacket *packet);

#endif

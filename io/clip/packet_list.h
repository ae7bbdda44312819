/* The times and checksums of a video file's packets, for joining it to others. */
#ifndef VF_IO_CLIP_PACKET_LIST_H
#define VF_IO_CLIP_PACKET_LIST_H

#include "io/ffmpeg/demuxer.h"

typedef struct {
    double start, end; /* when it is shown, in seconds of the file's timestamps */
    uint32_t checksum;
    bool key, hidden; /* the latter by an edit list */
} vf_listed_packet;

typedef struct {
    vf_listed_packet *packets;
    size_t count;
    bool stands_alone; /* it decodes the same after another video of its kind, and hides nothing */
} vf_packet_list;

/* Its first packets, as they are shown. */
typedef struct {
    size_t count;
    double origin, seconds;
    int reordering; /* as vf_decoding_times takes it */
} vf_packet_span;

/* Takes all the demuxer's packets. list starts as zero, and its packets are freed even after a
 * failure. */
vf_status vf_packet_list_read(vf_packet_list *list, vf_demuxer *demuxer, double fps, vf_error *err);

/* The packet's time in seconds, or that of the number at this rate if it has no timestamp. */
double vf_packet_time(const AVStream *stream, const AVPacket *packet, size_t number, double fps);

/* How many of a list's packets come before those with which the next list begins, and which last at
 * most so many seconds. */
size_t vf_packets_before(const vf_packet_list *list, const vf_packet_list *next,
                         double most_seconds);

vf_packet_span vf_packet_span_of(const vf_packet_list *list, size_t count);

#endif

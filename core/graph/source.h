/* Where the pipeline's frames come from. */
#ifndef VF_CORE_GRAPH_SOURCE_H
#define VF_CORE_GRAPH_SOURCE_H

#include "core/date.h"
#include "core/frame/picture.h"
#include "core/status.h"

/* A frame's place in its source. */
typedef struct {
    const char *input;  /* the file that it came from; lasts as long as the source */
    int64_t number;     /* from 0 in display order, whatever is selected */
    double time;        /* seconds from the source's first frame */
    vf_date date;       /* when it was filmed, if that is known */
    double input_start; /* the time at which `input` begins; 0 unless files are joined */
} vf_stamp;

typedef struct {
    vf_stamp stamp;
    vf_picture picture;  /* displayed at the source's size unless sizes vary */
    double pixel_aspect; /* as the source's, but its own */
    size_t bytes;        /* memory that the frame holds */
    void *owner;         /* the source's handle on that memory; NULL marks the end */
} vf_frame;

typedef enum {
    VF_SOURCE_FILE,     /* local files */
    VF_SOURCE_DOWNLOAD, /* a file by URL, whose size the server states */
    VF_SOURCE_LIVE,     /* a pipe, a device, or any other URL: never the same input twice */
} vf_source_type;

/* Yields the selected frames, in order. An open source has at least one. */
typedef struct vf_source vf_source;
struct vf_source {
    vf_size size;        /* of the first frame, as displayed */
    double pixel_aspect; /* width over height of that frame's pixels, after turning; 0 means 1 */
    double fps;          /* the input's nominal rate */
    double selected_fps; /* the same, after selection */
    int64_t expected_frames; /* an estimate of how many will be selected; 0 if there is none */
    vf_date date;            /* at time 0 */
    vf_source_type type;
    int64_t download_size; /* in bytes; 0 for the other types */
    bool live; /* a read may wait for a sender, not just for the CPU: also true of a download */
    /* Each frame has a size of its own, which the job's framing fits. Only for jobs in which
     * nothing relates one frame to another. */
    bool sizes_vary;
    bool is_image_sequence; /* each frame is a file of its own */
    /* How the first frame's samples stand for colours, as in its picture. */
    vf_colour_model model;
    vf_colour_matrix matrix;
    vf_transfer transfer; /* SDR unless it is tone-mapped */
    bool full_range;
    vf_range measured_range; /* in the input's own units; in use if it was found from the data */
    bool may_miss_damage;    /* its decoder finds less damage inside pictures than software does */
    /* From the start of the selection up to the last read: the frames, selected or not, and how
     * long they last. Only the thread that reads may look while it reads. */
    int64_t covered_frames;
    double covered_seconds;

    /* One thread reads at a time. Damage that can be skipped is no failure. */
    vf_status (*read)(vf_source *source, vf_frame *frame, vf_error *err);
    /* Any thread may give a frame back, also during a read. */
    void (*release)(vf_source *source, vf_frame *frame);
    /* Makes a read that waits for a sender fail soon, and all later ones. Any thread may call. */
    void (*cancel)(vf_source *source);
};

#endif

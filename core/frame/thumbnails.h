/* Small copies of consecutive grey frames, which the device makes for the host to read. */
#ifndef VF_CORE_FRAME_THUMBNAILS_H
#define VF_CORE_FRAME_THUMBNAILS_H

#include "core/arena.h"
#include "core/frame/geometry.h"

/* Brighter than black bars are, after compression or with a wrong range. */
enum { VF_BLACK_LEVEL = 20 };

typedef struct {
    int level; /* of the pyramid */
    vf_size size;
    int pitch, capacity;
    vf_mirror numbers; /* 0, 1, 2 and so on, as a table of frames */
    vf_mirror slots[VF_MAX_SLOTS];
} vf_thumbnails;

/* For `capacity` frames in each slot, halved until they have at most so many pixels, or 7 times. */
void vf_thumbnails_plan(vf_thumbnails *thumbnails, vf_size frame, size_t pixels, int capacity,
                        int slots, vf_arena *arena);
void vf_thumbnails_start(const vf_thumbnails *thumbnails, vf_backend *be);

/* Makes and downloads those of `count` frames from `first` on. Frame n is plane n % planes. */
void vf_thumbnails_enqueue(const vf_thumbnails *thumbnails, vf_backend *be, int slot,
                           vf_byte_planes grey, int planes, int64_t first, int count);
/* The host's side of a slot. */
vf_planes vf_thumbnails_in(const vf_thumbnails *thumbnails, int slot);

/* The box around all that is brighter than black; all zero if nothing is. */
vf_rect vf_lit_box(vf_planes images, int plane);

#endif

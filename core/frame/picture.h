/* A decoded picture as the decoder left it, before ingest. */
#ifndef VF_CORE_FRAME_PICTURE_H
#define VF_CORE_FRAME_PICTURE_H

#include "core/shapes.h"

typedef enum { VF_MODEL_GREY, VF_MODEL_YUV, VF_MODEL_RGB } vf_colour_model;
typedef enum { VF_MATRIX_BT601, VF_MATRIX_BT709, VF_MATRIX_BT2020 } vf_colour_matrix;
typedef enum { VF_TRANSFER_SDR, VF_TRANSFER_HLG, VF_TRANSFER_PQ } vf_transfer;
typedef enum { VF_PRIMARIES_BT2020, VF_PRIMARIES_P3, VF_PRIMARIES_BT709 } vf_primaries;

/* Displayed pixel (x, y) of a W x H display is found by flipping first, x to W - 1 - x and y to
 * H - 1 - y, and then swapping the two. A quarter turn clockwise is flip_x with transpose. */
typedef struct {
    bool flip_x, flip_y, transpose;
} vf_orientation;

/* Sample (x, y) lies at data + y * pitch + x * step. Channels may share a plane. */
typedef struct {
    const uint8_t *data;
    ptrdiff_t pitch; /* bytes; negative in bottom-up pictures */
    int step;        /* bytes */
} vf_channel;

typedef struct vf_surface vf_surface;

typedef struct {
    vf_size size; /* as stored */
    vf_orientation orientation;
    vf_colour_model model;
    vf_channel channels[3]; /* Y alone, Y U V, or R G B */
    int depth;              /* 8: bytes. 9 to 16: aligned native uint16_t, ... */
    int shift;              /* ... to be shifted right by this much */
    int chroma_shift_x;     /* U and V have ceil(side / 2^shift) samples; 0 unless YUV */
    int chroma_shift_y;
    bool full_range;
    vf_range range; /* if it is in use, it replaces the black and white of Y, or of R, G and B */
    vf_colour_matrix matrix; /* YUV only */
    vf_transfer transfer;
    vf_primaries primaries; /* HDR only */
    vf_surface *surface;    /* where the samples lie on the job's GPU; NULL in host memory */
} vf_picture;

static inline vf_size vf_displayed_size(const vf_picture *picture)
{
    const vf_size turned = { picture->size.height, picture->size.width };
    return picture->orientation.transpose ? turned : picture->size;
}

/* Narrows a picture to a rectangle of its stored pixels. Chroma begins at the sample that covers
 * the corner. */
static inline void vf_crop_picture(vf_picture *picture, vf_rect crop)
{
    for (int c = 0; c < (picture->model == VF_MODEL_GREY ? 1 : 3); c++) {
        vf_channel *channel = &picture->channels[c];
        channel->data += (crop.y >> (c ? picture->chroma_shift_y : 0)) * channel->pitch +
                         (ptrdiff_t)(crop.x >> (c ? picture->chroma_shift_x : 0)) * channel->step;
    }
    picture->size.width = crop.width;
    picture->size.height = crop.height;
}

#endif

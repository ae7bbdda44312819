/* Makes the analysed frame from a source picture: grey or colour, turned, cropped and resized. */
#ifndef VF_CORE_FRAME_INGEST_H
#define VF_CORE_FRAME_INGEST_H

#include "core/arena.h"
#include "core/frame/geometry.h"
#include "core/frame/stages.h"

/* A triangle filter from one length to another, widened when it shrinks. At an edge, what remains
 * of the triangle has all the weight. Or else the taps of a vf_bilinear. */
typedef struct {
    int from, to, taps;
    bool bilinear;
    vf_mirror first, weights;
} vf_axis_filter;

typedef struct {
    vf_rect crop;
    int planes;
    bool resizes;
    vf_byte_planes cropped;
    vf_axis_filter x, y;
    vf_mirror tone_tables; /* filled for the first HDR picture */
    bool has_tone_tables;
} vf_ingest;

/* Each frame is to have so many planes: 1 for grey, or VF_COLOUR_PLANES. */
void vf_ingest_plan(vf_ingest *ingest, const vf_geometry *geometry, const vf_framing *framing,
                    int planes, vf_arena *arena);

/* Called once between planning and the first picture. */
void vf_ingest_start(const vf_ingest *ingest, vf_backend *be);

/* Enqueues making the planes of one frame, in a stack of frames, from the picture, which is free
 * again on return. All run from 0 to 255. Grey is the BT.601 luma of the picture's RGB, so it does
 * not depend on the colour matrix that the picture was coded with. Y, or each of R, G and B, is
 * first limited to black and white. With picture->range, the grey of YUV is Y alone, and chroma
 * keeps the picture's own scale. Without one, an HDR picture is tone-mapped. Its grey is then its
 * own luma on the tone curve, so that flow pays for one look-up and reads no chroma. */
void vf_ingest_picture(vf_ingest *ingest, vf_backend *be, const vf_picture *picture,
                       vf_byte_planes out, int frame);

#endif

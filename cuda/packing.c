#include "cuda/packing.h"

#include <stdlib.h>

#include "core/maths.h"
#include "cuda/device.h"

static bool interleaved(vf_channel a, vf_channel b)
{
    return a.pitch == b.pitch && labs((intptr_t)a.data - (intptr_t)b.data) < vf_max(a.step, b.step);
}

static vf_packed_plane plane_of_channel(const vf_picture *picture, int c)
{
    const vf_channel channel = picture->channels[c];
    const int last_x = (picture->size.width - 1) >> (c ? picture->chroma_shift_x : 0);
    const int last_y = (picture->size.height - 1) >> (c ? picture->chroma_shift_y : 0);
    const uint8_t *last_row = channel.data + last_y * channel.pitch;
    const int row_bytes = last_x * channel.step + (picture->depth > 8 ? 2 : 1);
    return channel.pitch < 0
               ? (vf_packed_plane){ .start = last_row, .end = channel.data + row_bytes }
               : (vf_packed_plane){ .start = channel.data, .end = last_row + row_bytes };
}

static void add_channel(vf_packing *p, const vf_picture *picture, int c)
{
    const vf_packed_plane own = plane_of_channel(picture, c);
    for (int other = 0; other < c; other++) {
        if (interleaved(picture->channels[other], picture->channels[c])) {
            vf_packed_plane *shared = &p->planes[p->plane_of[c] = p->plane_of[other]];
            shared->start = own.start < shared->start ? own.start : shared->start;
            shared->end = own.end > shared->end ? own.end : shared->end;
            return;
        }
    }
    p->planes[p->plane_of[c] = p->count++] = own;
}

vf_packing vf_packing_of(const vf_picture *picture, int channels)
{
    vf_packing p = { .channels = channels };
    for (int c = 0; c < channels; c++)
        add_channel(&p, picture, c);
    for (vf_packed_plane *at = p.planes; at < p.planes + p.count; at++) {
        at->offset = p.bytes;
        const size_t bytes = (size_t)(at->end - at->start) + VF_UPLOAD_SLACK;
        p.bytes += (bytes + VF_PACKING_ALIGNMENT - 1) / VF_PACKING_ALIGNMENT * VF_PACKING_ALIGNMENT;
    }
    return p;
}

void vf_packing_apply(const vf_packing *packing, const uint8_t *buffer, vf_picture *picture)
{
    for (int c = 0; c < packing->channels; c++) {
        const vf_packed_plane *at = &packing->planes[packing->plane_of[c]];
        picture->channels[c].data = buffer + at->offset + (picture->channels[c].data - at->start);
    }
}

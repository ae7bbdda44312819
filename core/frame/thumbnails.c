#include "core/frame/thumbnails.h"

#include "core/frame/pyramid.h"
#include "core/frame/stages.h"

enum { COARSEST_LEVEL = 7 };

static size_t bytes_of(const vf_thumbnails *t, int count)
{
    return (size_t)count * (size_t)t->size.height * (size_t)t->pitch * sizeof(float);
}

static vf_planes planes_at(const vf_thumbnails *t, void *data)
{
    return (vf_planes){ data, t->size.width, t->size.height, t->pitch,
                        bytes_of(t, 1) / sizeof(float) };
}

void vf_thumbnails_plan(vf_thumbnails *t, vf_size frame, size_t pixels, int capacity, int slots,
                        vf_arena *arena)
{
    *t = (vf_thumbnails){ .size = frame, .capacity = capacity };
    while (vf_area(t->size) > pixels && t->level < COARSEST_LEVEL)
        t->size = vf_level_size(frame, ++t->level);
    t->pitch = vf_divide_up(t->size.width, VF_ROW_ALIGN) * VF_ROW_ALIGN;
    t->numbers = vf_arena_mirror(arena, (size_t)capacity * sizeof(int));
    for (int slot = 0; slot < slots; slot++)
        t->slots[slot] = vf_arena_mirror(arena, bytes_of(t, capacity));
}

void vf_thumbnails_start(const vf_thumbnails *t, vf_backend *be)
{
    for (int i = 0; i < t->capacity; i++)
        ((int *)t->numbers.host)[i] = i;
    be->ops->upload(be, t->numbers, (size_t)t->capacity * sizeof(int));
}

void vf_thumbnails_enqueue(const vf_thumbnails *t, vf_backend *be, int slot, vf_byte_planes grey,
                           int planes, int64_t first, int count)
{
    /* The frames may wrap around the ring's end. */
    for (int done = 0, run; done < count; done += run) {
        const int plane = (int)((first + done) % planes);
        run = vf_min(count - done, planes - plane);
        vf_shrink stage = {
            { t->numbers.device, run }, grey, t->level, planes_at(t, t->slots[slot].device)
        };
        stage.in.data = vf_byte_row(grey, plane, 0);
        stage.out.data = vf_row(stage.out, done, 0);
        be->frame->shrink(be, &stage);
    }
    if (count)
        be->ops->download(be, t->slots[slot], bytes_of(t, count));
}

vf_planes vf_thumbnails_in(const vf_thumbnails *t, int slot)
{
    return planes_at(t, t->slots[slot].host);
}

vf_rect vf_lit_box(vf_planes images, int plane)
{
    vf_rect box = { 0 };
    for (int y = 0; y < images.height; y++) {
        const float *row = vf_row(images, plane, y);
        int left = 0, right = images.width;
        while (left < right && row[left] <= VF_BLACK_LEVEL)
            left++;
        while (left < right && row[right - 1] <= VF_BLACK_LEVEL)
            right--;
        if (left < right)
            box = vf_box_around(box, (vf_rect){ left, y, right - left, 1 });
    }
    return box;
}

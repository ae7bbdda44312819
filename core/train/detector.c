#include "core/train/detector.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/cpu/cpu.h"

static vf_arena plan(vf_train_detector *viewer, const vf_model *model, vf_size size,
                     vf_search_range range, vf_mirror blocks)
{
    vf_arena arena = { .blocks = blocks, .host_is_device = true };
    vf_search_plan(&viewer->search, model, size, range, &arena);
    viewer->scores = vf_arena_device(&arena, viewer->search.window_count * sizeof(float));
    return arena;
}

vf_status vf_train_detector_begin(vf_train_detector *viewer, const vf_model *model,
                                  vf_byte_planes frame, vf_search_range range, vf_error *err)
{
    const vf_size size = { frame.width, frame.height };
    vf_mirror blocks = { 0 };
    const size_t bytes = plan(viewer, model, size, range, blocks).device_bytes;
    VF_TRY(viewer->be->ops->reserve(viewer->be, bytes, 0, &blocks, err));
    plan(viewer, model, size, range, blocks);
    vf_search_start(&viewer->search, viewer->be);
    vf_search_begin(&viewer->search, viewer->be, frame);
    return VF_OK;
}

vf_byte_planes vf_new_frame(vf_size size)
{
    vf_arena arena = { 0 };
    vf_byte_planes frame = vf_arena_byte_planes(&arena, size, VF_COLOUR_PLANES);
    frame.data = malloc(arena.device_bytes);
    return frame;
}

typedef struct {
    const vf_images *images;
    const char *step;
    const vf_train_context *workshop;
    vf_image_visitor *visit;
    void *context;

    pthread_mutex_t lock;
    int next, done, failed; /* the last is the count of images while none has */
    vf_status status;
    vf_error *err;
} tour;

static vf_status visit_image(const tour *t, vf_train_detector *viewer, int index, vf_error *err)
{
    if (!viewer->be)
        VF_TRY(vf_cpu_open(t->workshop->pool, vf_cpu_best_isa(), &viewer->be, err));
    const vf_byte_planes frame = vf_new_frame(t->images->items[index].size);
    vf_status status =
        frame.data ? t->images->load(t->images, index, frame, err) : vf_fail_memory(err);
    if (status == VF_OK)
        status = t->visit(t->context, viewer, index, frame, err);
    free(frame.data);
    return status;
}

static void take_images(void *context, int cpu)
{
    (void)cpu;
    tour *t = context;
    vf_train_detector viewer = { 0 };
    pthread_mutex_lock(&t->lock);
    while (t->next < t->failed) {
        const int index = t->next++;
        pthread_mutex_unlock(&t->lock);
        vf_error err;
        vf_status status = visit_image(t, &viewer, index, &err);
        pthread_mutex_lock(&t->lock);
        if (status == VF_OK)
            status = vf_train_progress(t->workshop, t->step, ++t->done, t->images->count, &err);
        if (status != VF_OK && index < t->failed) {
            t->failed = index;
            t->status = status;
            *t->err = err;
        }
    }
    pthread_mutex_unlock(&t->lock);
    if (viewer.be)
        viewer.be->ops->close(viewer.be);
}

vf_status vf_visit_images(const vf_images *images, const char *step,
                          const vf_train_context *workshop, vf_image_visitor *visit, void *context,
                          vf_error *err)
{
    tour t = { images,
               step,
               workshop,
               visit,
               context,
               PTHREAD_MUTEX_INITIALIZER,
               .failed = images->count,
               .err = err };
    vf_pool_for(workshop->pool, vf_pool_cpus(workshop->pool), take_images, &t);
    return t.status;
}

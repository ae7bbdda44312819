/* Image files as the frames of one video. A frame's number is its file's place in the list. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/frame/geometry.h"
#include "core/pool.h"
#include "io/input/image/image.h"
#include "io/input/image/pattern.h"
#include "io/input/reader.h"

enum { DEFAULT_FPS = 25, MAX_LOADERS = 16, BATCH_PIXELS = 1 << 26 };

/* Loads one selected file at a time. */
typedef struct {
    vf_stamp stamp;
    vf_image image;
    vf_status status;
    vf_error err;
} loader;

typedef struct {
    vf_reader reader;
    vf_reading *reading;
    vf_numbered_files numbered;
    const char *const *names;
    int count, considered;

    vf_pool *pool; /* NULL while one loader is enough */
    loader loaders[MAX_LOADERS];
    int loaded, taken; /* of the loaders */
    vf_error first_failure;
} images;

static bool select_file(images *s, vf_stamp *stamp)
{
    vf_selector *selector = &s->reader.selector;
    for (; s->considered < s->count; s->considered++) {
        *stamp =
            (vf_stamp){ s->names[s->considered], s->considered, s->considered / selector->fps };
        s->reader.last = *stamp;
        if (vf_selector_takes(selector, stamp->time)) {
            s->considered++;
            return true;
        }
    }
    return false;
}

static vf_status check_framing(const vf_framing *framing, vf_image *image, vf_error *err)
{
    const vf_size size = vf_turned_size(vf_av_frame_size(image->frame), image->orientation);
    const vf_status status = vf_geometry_of(framing, size, &(vf_geometry){ 0 }, err);
    if (status != VF_OK) {
        av_frame_free(&image->frame);
        image->damaged = err->damaged = true;
    }
    return status;
}

static void load_one(void *context, int index)
{
    images *s = context;
    loader *l = &s->loaders[index];
    l->status = vf_image_load(l->stamp.input, s->reading->request.as_opencv, &s->reading->stop,
                              &l->image, &l->err);
    if (l->status == VF_OK && s->reader.sizes_vary)
        l->status = check_framing(s->reading->request.frame_each, &l->image, &l->err);
}

/* The first image is loaded alone: its size says how many fit in memory at once. */
static int batch_size(const images *s)
{
    const size_t area = vf_area(s->reader.size);
    const int cpus = vf_decoding_cpus(&s->reading->request, s->reader.size);
    const int fitting = area ? (int)(BATCH_PIXELS / area) : 1;
    return av_clip(FFMIN(fitting, cpus), 1, MAX_LOADERS);
}

static vf_status load_batch(images *s, vf_error *err)
{
    s->loaded = s->taken = 0;
    while (s->loaded < batch_size(s) && select_file(s, &s->loaders[s->loaded].stamp))
        s->loaded++;
    if (s->loaded > 1 && !s->pool)
        VF_TRY(vf_pool_open(s->loaded, &s->pool, err));
    if (s->pool)
        vf_pool_for(s->pool, s->loaded, load_one, s);
    else if (s->loaded)
        load_one(s, 0);
    return VF_OK;
}

/* Whoever reports an error names the input, which may not be the file at fault. */
static vf_status fail_for_file(const images *s, const char *file, vf_status status,
                               const vf_error *cause, vf_error *err)
{
    const vf_input_request *request = &s->reading->request;
    if (strcmp(file, request->title ? request->title : request->names[0]) == 0) {
        *err = *cause;
        return status;
    }
    return cause->damaged ? vf_fail_damaged(err, "%s: %s", file, cause->message)
                          : vf_fail(err, status, "%s: %s", file, cause->message);
}

/* A broken file leaves *decoded empty. One that vflow refuses or cannot read ends the input. */
static vf_status take(images *s, loader *l, vf_decoded *decoded, vf_error *err)
{
    const char *file = l->stamp.input;
    const long long number = l->stamp.number;
    if (l->status != VF_OK) {
        const vf_status status = fail_for_file(s, file, l->status, &l->err, err);
        if (!err->damaged || !l->image.damaged)
            return status;
        if (!*s->first_failure.message)
            s->first_failure = *err;
        vf_notice_damage(&s->reading->notices, file, "%s; frame %lld (%.3f s) is left out",
                         l->err.message, number, l->stamp.time);
        return VF_OK;
    }
    if (l->image.damaged)
        vf_notice_damage(&s->reading->notices, file,
                         "damaged; part of frame %lld (%.3f s) is wrong", number, l->stamp.time);
    *decoded = (vf_decoded){ l->image.frame, l->stamp, l->image.orientation };
    l->image.frame = NULL;
    if (!s->reader.size.width)
        s->reader.size = vf_decoded_size(decoded);
    return VF_OK;
}

static vf_status next(vf_reader *reader, vf_decoded *decoded, vf_error *err)
{
    images *s = (images *)reader;
    *decoded = (vf_decoded){ 0 };
    while (!decoded->frame) {
        VF_TRY(vf_check_stop(&s->reading->stop, err));
        if (s->taken == s->loaded)
            VF_TRY(load_batch(s, err));
        if (!s->loaded)
            break;
        VF_TRY(take(s, &s->loaders[s->taken++], decoded, err));
    }
    if (!reader->size.width && *s->first_failure.message)
        return vf_fail_damaged(err, "%s", s->first_failure.message);
    return VF_OK;
}

static void close_images(vf_reader *reader)
{
    images *s = (images *)reader;
    for (int i = 0; i < MAX_LOADERS; i++)
        av_frame_free(&s->loaders[i].image.frame);
    vf_pool_close(s->pool);
    vf_numbered_files_free(&s->numbered);
    free(s);
}

static vf_status list_pattern(images *s, const char *pattern, vf_error *err)
{
    VF_TRY(vf_pattern_expand(pattern, &s->numbered, err));
    s->names = (const char *const *)s->numbered.names;
    s->count = s->numbered.count;
    if (s->numbered.left_out)
        vf_notice_warning(&s->reading->notices, pattern,
                          "number %lld is missing, so the sequence ends there; later files left "
                          "out: %d",
                          s->numbered.missing, s->numbered.left_out);
    return VF_OK;
}

/* A mistyped name is better found now than after an hour's work. */
static vf_status list_names(images *s, const vf_input_request *request, vf_error *err)
{
    s->names = request->names;
    s->count = request->count;
    for (int i = 0; i < s->count; i++)
        if (access(s->names[i], R_OK)) {
            vf_error cause;
            const vf_status status = vf_fail_av(&cause, AVERROR(errno), "cannot open");
            return fail_for_file(s, s->names[i], status, &cause, err);
        }
    return VF_OK;
}

/* A first image that cannot be measured is left for loading to explain. The next image is loaded
 * while one is analysed. */
static vf_status check_memory(const images *s, vf_error *err)
{
    enum { BYTES_PER_PIXEL = 3 };
    const vf_input_request *request = &s->reading->request;
    vf_size size;
    if (!request->check_memory || vf_image_measure(s->names[0], &size, err) != VF_OK)
        return VF_OK;
    const size_t bytes = BYTES_PER_PIXEL * vf_area(size) * (s->count > 1 ? 2 : 1);
    return request->check_memory(request->gate, size, bytes, err);
}

vf_status vf_sequence_reader_open(vf_reading *reading, vf_reader **reader, vf_error *err)
{
    images *s = calloc(1, sizeof *s);
    if (!s)
        return vf_fail_memory(err);
    s->reader = (vf_reader){ .next = next, .close = close_images };
    s->reading = reading;
    *reader = &s->reader;

    const vf_input_request *request = &reading->request;
    const bool is_pattern = request->count == 1 && vf_is_pattern(request->names[0]);
    VF_TRY(is_pattern ? list_pattern(s, request->names[0], err) : list_names(s, request, err));
    VF_TRY(check_memory(s, err));
    const double fps =
        request->selection.input_fps > 0 ? request->selection.input_fps : DEFAULT_FPS;
    s->reader.selector = vf_selector_for(&request->selection, fps);
    s->reader.sizes_vary = request->frame_each && s->count > 1;
    s->reader.frames = s->count;
    s->reader.seconds = s->count / fps;
    return VF_OK;
}

/* Image files, or the frames of a TIFF stack, as one video. A frame's number is its place in the
 * list. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/frame/geometry.h"
#include "core/pool.h"
#include "io/input/common/reader.h"
#include "io/input/common/thumbnails.h"
#include "io/input/image/image.h"
#include "io/input/image/pattern.h"
#include "io/input/image/tiff/stack.h"
#include "io/name.h"

enum { DEFAULT_FPS = 25, MAX_LOADERS = 16, BATCH_PIXELS = 1 << 26 };

/* Loads one selected frame at a time. */
typedef struct {
    vf_stamp stamp;
    vf_image image;
    vf_status status;
    vf_error err;
} loader;

typedef struct {
    vf_reader reader;
    vf_reader_context *ctx;
    vf_numbered_files numbered;
    const char *const *names;
    vf_tiff_stack stack; /* has no frames unless the one name is a TIFF's */
    int count, considered;

    const char *usual_file; /* one of the size that most have, or NULL */
    vf_size usual_size;
    bool told_of_thumbnail, told_of_omission;

    vf_pool *pool; /* NULL while one loader is enough */
    loader loaders[MAX_LOADERS];
    int loaded, taken; /* of the loaders */
    vf_error first_failure;
} images;

static const char *name_of(const images *s, int number)
{
    return s->names[s->stack.frames ? 0 : number];
}

static vf_status load_frame(const images *s, int number, vf_image *image, vf_error *err)
{
    if (s->stack.frames)
        return vf_tiff_stack_load(&s->stack, number, image, err);
    return vf_image_load(s->names[number], s->ctx->request.as_opencv, &s->ctx->stop, image, err);
}

static bool select_frame(images *s, vf_stamp *stamp)
{
    vf_selector *selector = &s->reader.selector;
    for (; s->considered < s->count; s->considered++) {
        *stamp = (vf_stamp){ name_of(s, s->considered), s->considered,
                             .time = s->considered / selector->fps };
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
    l->status = load_frame(s, (int)l->stamp.number, &l->image, &l->err);
    if (l->status == VF_OK && s->reader.sizes_vary)
        l->status = check_framing(s->ctx->request.frame_each, &l->image, &l->err);
}

/* The first image is loaded alone: its size says how many fit in memory at once. */
static int batch_size(const images *s)
{
    const size_t area = vf_area(s->reader.size);
    const int fitting = area ? (int)(BATCH_PIXELS / area) : 1;
    return av_clip(FFMIN(fitting, s->ctx->request.threads), 1, MAX_LOADERS);
}

static vf_status load_batch(images *s, vf_error *err)
{
    s->loaded = s->taken = 0;
    while (s->loaded < batch_size(s) && select_frame(s, &s->loaders[s->loaded].stamp))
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
    const vf_input_request *request = &s->ctx->request;
    if (strcmp(file, request->title ? request->title : request->names[0]) == 0) {
        *err = *cause;
        return status;
    }
    return cause->damaged ? vf_fail_damaged(err, "%s: %s", file, cause->message)
                          : vf_fail(err, status, "%s: %s", file, cause->message);
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (isdigit((unsigned char)*a))
            a++;
        while (isdigit((unsigned char)*b))
            b++;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* A file that the user has named, or that is named like the frames, is a frame at any size. */
static bool is_thumbnail(const images *s, const vf_decoded *decoded)
{
    const char *title = s->ctx->request.title;
    const bool is_folder = title && s->ctx->request.count > 1 && strcmp(title, s->names[0]) != 0;
    return is_folder && s->usual_file &&
           vf_is_thumbnail_size(vf_decoded_size(decoded), s->usual_size) &&
           !differ_only_in_digits(vf_path_last(decoded->stamp.input), vf_path_last(s->usual_file));
}

static void leave_out_thumbnail(images *s, vf_decoded *decoded)
{
    const vf_size size = vf_decoded_size(decoded);
    if (!s->told_of_thumbnail)
        vf_warn(&s->ctx->warnings, decoded->stamp.input,
                "is a thumbnail of %dx%d among frames of %dx%d; thumbnails are left out",
                size.width, size.height, s->usual_size.width, s->usual_size.height);
    s->told_of_thumbnail = true;
    av_frame_free(&decoded->frame);
}

/* A broken file or a thumbnail leaves *decoded empty. One that vflow refuses or cannot read ends
 * the input. */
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
        vf_warn_of_damage(&s->ctx->warnings, file, "%s; frame %lld (%.3f s) is left out",
                          l->err.message, number, l->stamp.time);
        return VF_OK;
    }
    if (l->image.damaged)
        vf_warn_of_damage(&s->ctx->warnings, file, "damaged; part of frame %lld (%.3f s) is wrong",
                          number, l->stamp.time);
    if (*l->image.warning && !s->told_of_omission)
        vf_warn(&s->ctx->warnings, file, "%s", l->image.warning);
    s->told_of_omission |= *l->image.warning != '\0';
    *decoded = (vf_decoded){ l->image.frame, l->stamp, l->image.orientation };
    l->image.frame = NULL;
    if (is_thumbnail(s, decoded))
        leave_out_thumbnail(s, decoded);
    else if (!s->reader.size.width)
        s->reader.size = s->usual_file ? s->usual_size : vf_decoded_size(decoded);
    return VF_OK;
}

/* Damage past the end of the selection does not affect this job. */
static void note_early_end(images *s)
{
    const vf_reader *reader = &s->reader;
    char *cause = s->stack.early_end.message;
    if (*cause && !vf_selector_is_over(&reader->selector, s->count / reader->selector.fps))
        vf_warn_of_damage(&s->ctx->warnings, s->names[0], "%s after frame %lld (%.3f s)", cause,
                          (long long)reader->last.number, reader->last.time);
    *cause = '\0';
}

static vf_status next(vf_reader *reader, vf_decoded *decoded, vf_error *err)
{
    images *s = (images *)reader;
    *decoded = (vf_decoded){ 0 };
    while (!decoded->frame) {
        VF_TRY(vf_check_stop(&s->ctx->stop, err));
        if (s->taken == s->loaded)
            VF_TRY(load_batch(s, err));
        if (!s->loaded) {
            note_early_end(s);
            break;
        }
        VF_TRY(take(s, &s->loaders[s->taken++], decoded, err));
    }
    if (!reader->size.width && *s->first_failure.message)
        return vf_fail_damaged(err, "%s", s->first_failure.message);
    return VF_OK;
}

static vf_status survey_images(vf_reader *reader, vf_range_survey *survey, vf_error *err)
{
    const images *s = (images *)reader;
    const size_t slices = (size_t)FFMAX(s->stack.axes.slices, 1);
    const int count = FFMIN(s->count, vf_range_survey_frames(slices * vf_area(reader->size)));
    for (int64_t i = 0; i < count && !vf_range_survey_is_full(survey); i++) {
        VF_TRY(vf_check_stop(&s->ctx->stop, err));
        const int number = (int)(i * (s->count - 1) / FFMAX(count - 1, 1));
        vf_image image;
        vf_error cause;
        const vf_status status = load_frame(s, number, &image, &cause);
        if (status != VF_OK && !cause.damaged)
            return fail_for_file(s, name_of(s, number), status, &cause, err);
        if (image.frame && !image.damaged)
            vf_range_survey_add(survey, image.frame);
        av_frame_free(&image.frame);
    }
    return VF_OK;
}

static void close_images(vf_reader *reader)
{
    images *s = (images *)reader;
    for (int i = 0; i < MAX_LOADERS; i++)
        av_frame_free(&s->loaders[i].image.frame);
    vf_pool_close(s->pool);
    vf_numbered_files_free(&s->numbered);
    vf_tiff_stack_close(&s->stack);
    free(s);
}

static vf_status list_pattern(images *s, const char *pattern, vf_error *err)
{
    VF_TRY(vf_pattern_expand(pattern, &s->numbered, err));
    s->names = (const char *const *)s->numbered.names;
    s->count = s->numbered.count;
    if (s->numbered.gaps)
        vf_warn(&s->ctx->warnings, pattern,
                "number %lld is missing (gaps in all: %d); the files that exist are read "
                "as consecutive frames",
                s->numbered.first_missing, s->numbered.gaps);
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

/* Pairs of neighbours, since frames and their thumbnails may alternate. They are spread over the
 * selection, and the first two pairs lie at its beginning and in its middle. */
static int choose_probes(const images *s, int numbers[VF_SIZES_COMPARED])
{
    static const int eighths[VF_SIZES_COMPARED / 2] = { 0, 4, 2, 6, 1, 5, 3, 7 };
    vf_selector selector = s->reader.selector;
    for (int n = 0; n < s->count; n++)
        vf_selector_takes(&selector, n / selector.fps);
    const int64_t selected = selector.taken;
    const int count = (int)FFMIN(selected, VF_SIZES_COMPARED);
    selector = s->reader.selector;
    for (int n = 0; n < s->count; n++) {
        if (!vf_selector_takes(&selector, n / selector.fps))
            continue;
        for (int i = 0; i < count; i++)
            if (selector.taken - 1 ==
                (count < VF_SIZES_COMPARED ? i : selected * eighths[i / 2] / 8 + i % 2))
                numbers[i] = n;
    }
    return count;
}

/* Images that cannot be measured are left for loading to explain. */
static vf_status find_usual_size(images *s, vf_error *err)
{
    enum { ENOUGH_IF_ALIKE = 4 };
    int numbers[VF_SIZES_COMPARED] = { 0 }, measured = 0;
    vf_size sizes[VF_SIZES_COMPARED];
    const int count = choose_probes(s, numbers);
    bool alike = true;
    for (int i = 0; i < count; i++) {
        if (alike && measured == ENOUGH_IF_ALIKE && count == VF_SIZES_COMPARED)
            break;
        VF_TRY(vf_check_stop(&s->ctx->stop, err));
        const vf_status status = vf_image_measure(s->names[numbers[i]], &sizes[measured], err);
        if (status == VF_ERR_MEMORY)
            return status;
        if (status != VF_OK)
            continue;
        alike &= vf_same_size(sizes[measured], sizes[0]);
        numbers[measured++] = numbers[i];
    }
    if (measured) {
        const int usual = vf_usual_size(sizes, measured);
        s->usual_file = s->names[numbers[usual]];
        s->usual_size = sizes[usual];
    }
    return VF_OK;
}

/* The next image is loaded while one is analysed. */
static void estimate_needs(images *s)
{
    enum { BYTES_PER_PIXEL = 3 };
    vf_size size = s->stack.frames ? s->stack.size : s->usual_size;
    if (!size.width && vf_image_measure(s->names[0], &size, &(vf_error){ 0 }) != VF_OK)
        return;
    s->reader.needs.size = size;
    s->reader.needs.min_bytes = BYTES_PER_PIXEL * vf_area(size) * (s->count > 1 ? 2 : 1);
}

static images *new_images(vf_reader_context *ctx, vf_reader **reader)
{
    images *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->reader = (vf_reader){ .next = next, .survey = survey_images, .close = close_images };
    s->ctx = ctx;
    *reader = &s->reader;
    return s;
}

static void set_times(images *s, double own_fps)
{
    const vf_selection *selection = &s->ctx->request.selection;
    const double fps = selection->input_fps > 0 ? selection->input_fps
                       : own_fps > 0            ? own_fps
                                                : DEFAULT_FPS;
    s->reader.selector = vf_selector_for(selection, fps);
    s->reader.frames = s->count;
    s->reader.seconds = s->count / fps;
}

vf_status vf_sequence_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err)
{
    images *s = new_images(ctx, reader);
    if (!s)
        return vf_fail_memory(err);
    const vf_input_request *request = &ctx->request;
    const bool is_pattern = request->count == 1 && vf_is_pattern(request->names[0]);
    VF_TRY(is_pattern ? list_pattern(s, request->names[0], err) : list_names(s, request, err));
    set_times(s, 0);
    s->reader.is_image_sequence = true;
    s->reader.sizes_vary = request->frame_each && s->count > 1;
    if (s->count > 1 && !s->reader.sizes_vary && !request->as_opencv)
        VF_TRY(find_usual_size(s, err));
    estimate_needs(s);
    return VF_OK;
}

vf_status vf_stack_reader_open(vf_reader_context *ctx, vf_reader **reader, vf_error *err)
{
    images *s = new_images(ctx, reader);
    if (!s)
        return vf_fail_memory(err);
    s->names = ctx->request.names;
    VF_TRY(vf_tiff_stack_open(&s->stack, s->names[0], false, &ctx->stop, err));
    s->count = s->stack.frames;
    set_times(s, s->stack.axes.fps);
    if (*s->stack.warning)
        vf_warn(&ctx->warnings, s->names[0], "%s", s->stack.warning);
    estimate_needs(s);
    return VF_OK;
}

#include "io/input/image/tiff/stack.h"

#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <stdio.h>

#include "core/array.h"
#include "io/ffmpeg/orientation.h"
#include "io/ffmpeg/picture.h"
#include "io/input/common/thumbnails.h"
#include "io/input/image/tiff/page.h"

/* More directories than one picture has, with its channels and all their smaller levels. */
enum { FEW_PAGES = 64 };

static vf_tiff_handle handle_for(const vf_tiff_stack *stack)
{
    return (vf_tiff_handle){ .fd = stack->bytes.fd, .size = (uint64_t)stack->bytes.size };
}

static vf_status list_page(vf_tiff_stack *stack, TIFF *tiff, vf_error *err)
{
    const uint32_t type = vf_tiff_long(tiff, TIFFTAG_SUBFILETYPE);
    const vf_tiff_page page = { TIFFCurrentDirOffset(tiff), vf_tiff_page_size(tiff),
                                type & FILETYPE_REDUCEDIMAGE };
    if (type & FILETYPE_MASK || VF_APPEND(stack->pages, stack->page_count, page))
        return VF_OK;
    return vf_fail_memory(err);
}

/* The pages before a broken directory remain. */
static vf_status list_pages(vf_tiff_stack *stack, vf_tiff_handle *handle, int most,
                            const vf_stop *stop, vf_error *err)
{
    for (;;) {
        VF_TRY(vf_check_stop(stop, err));
        VF_TRY(list_page(stack, handle->tiff, err));
        if (TIFFLastDirectory(handle->tiff) || stack->page_count == most)
            return VF_OK;
        vf_tiff_clear_errors(handle);
        if (TIFFReadDirectory(handle->tiff) && !handle->read_error)
            continue;
        const vf_status status = vf_fail_tiff(handle, err);
        if (!err->damaged)
            return status;
        stack->early_end = *err;
        return VF_OK;
    }
}

/* Cameras may put a thumbnail first, and the picture in a directory below it. */
static vf_status list_subdirectory(vf_tiff_stack *stack, uint64_t directory, vf_error *err)
{
    vf_tiff_handle handle = handle_for(stack);
    vf_status status = vf_tiff_handle_open(&handle, directory, err);
    if (status == VF_OK)
        status = list_page(stack, handle.tiff, err);
    vf_tiff_handle_close(&handle);
    return status;
}

static void drop_reduced_pages(vf_tiff_stack *stack)
{
    int kept = 0;
    for (int i = 0; i < stack->page_count; i++)
        if (!stack->pages[i].is_reduced)
            stack->pages[kept++] = stack->pages[i];
    if (kept)
        stack->page_count = kept;
}

/* Many writers do not mark their thumbnails and levels. */
static void drop_small_pages(vf_tiff_stack *stack)
{
    vf_size sizes[VF_SIZES_COMPARED];
    const int count = FFMIN(stack->page_count, VF_SIZES_COMPARED);
    for (int i = 0; i < count; i++)
        sizes[i] = stack->pages[i].size;
    const vf_size usual = sizes[vf_usual_size(sizes, count)];
    int kept = 0;
    for (int i = 0; i < stack->page_count; i++)
        if (!vf_is_thumbnail_size(stack->pages[i].size, usual))
            stack->pages[kept++] = stack->pages[i];
    stack->page_count = kept;
}

/* ImageJ saves a stack over 4 GB with one directory, followed by the pixels of all pages. In
 * smaller stacks the other directories come last, so a file that is cut short looks the same. */
static int count_bare_pages(vf_tiff_stack *stack, TIFF *tiff)
{
    const uint64_t first = TIFFGetStrileOffset(tiff, 0), size = (uint64_t)stack->bytes.size;
    const bool planar = vf_tiff_short(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const uint64_t page_bytes = TIFFScanlineSize64(tiff) * vf_tiff_long(tiff, TIFFTAG_IMAGELENGTH) *
                                (planar ? vf_tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL) : 1);
    if (TIFFIsTiled(tiff) || vf_tiff_short(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
        first < TIFFCurrentDirOffset(tiff) || first > size || !page_bytes ||
        (size - first) / page_bytes < 2)
        return 1;
    stack->bare_page_bytes = page_bytes;
    const int pages = (int)FFMIN((size - first) / page_bytes, (uint64_t)stack->axes.pages);
    if (pages < stack->axes.pages)
        stack->early_end = (vf_error){ .message = "is cut short" };
    return pages;
}

#define WARN(stack, ...) snprintf((stack)->warning, sizeof(stack)->warning, __VA_ARGS__)

/* Tools that take stacks apart leave the description as it was, and OME's may cover other files. */
static void count_frames(vf_tiff_stack *stack, int pages, bool listed_all, int samples)
{
    vf_tiff_axes *axes = &stack->axes;
    const bool is_plain = axes->frames == axes->pages;
    if (!is_plain && pages > 1 && pages < axes->pages && listed_all)
        WARN(stack, "has %d of the %d pages that it describes, so each page is taken as a frame",
             pages, axes->pages);
    if (is_plain || (pages < axes->pages && listed_all)) {
        const double fps = is_plain ? axes->fps : 0;
        *axes = vf_tiff_plain_axes(pages);
        axes->fps = fps;
    }
    if (axes->frames == 1 && pages > axes->pages) { /* a series for each time point */
        axes->frame_step = axes->pages;
        axes->frames = pages / axes->pages;
        axes->pages *= axes->frames;
    }
    if (pages > axes->pages)
        WARN(stack, "only its first series, of %d pages, is read", axes->pages);
    else if (axes->slices > 1 && axes->channels > 1)
        WARN(stack, "each frame is the maximum of %d slices, in the first of %d channels",
             axes->slices, axes->channels);
    else if (axes->slices > 1)
        WARN(stack, "each frame is the maximum of %d slices", axes->slices);
    else if (axes->channels > 1 || samples > 1)
        WARN(stack, "only the first of its %d channels is read", FFMAX(axes->channels, samples));

    const int last_slice = (axes->slices - 1) * axes->slice_step;
    while (stack->frames < axes->frames && stack->frames * axes->frame_step + last_slice < pages)
        stack->frames++;
}

static vf_status describe(vf_tiff_stack *stack, TIFF *first, bool listed_all, vf_error *err)
{
    stack->size = vf_turned_size(vf_tiff_page_size(first), vf_tiff_page_orientation(first));
    VF_TRY(vf_check_frame_size(stack->size, err));
    const char *description = NULL;
    TIFFGetField(first, TIFFTAG_IMAGEDESCRIPTION, &description);
    stack->axes =
        vf_tiff_described_axes(description, vf_tiff_short(first, TIFFTAG_SAMPLESPERPIXEL));

    const bool may_be_bare =
        stack->page_count == 1 && stack->axes.may_be_bare && stack->axes.pages > 1;
    const int pages = may_be_bare ? count_bare_pages(stack, first) : stack->page_count;
    const int described = stack->axes.frames;
    count_frames(stack, pages, listed_all && !*stack->early_end.message,
                 vf_tiff_page_channels(first));
    if (!listed_all)
        stack->frames = FFMAX(stack->frames, described);
    else if (described > 1 && stack->frames == described) /* what is lost belongs to no frame */
        stack->early_end = (vf_error){ 0 };
    return stack->frames ? VF_OK : vf_fail_damaged(err, "%s", stack->early_end.message);
}

static vf_status index_pages(vf_tiff_stack *stack, vf_tiff_handle *handle, int most,
                             const vf_stop *stop, vf_error *err)
{
    VF_TRY(vf_tiff_handle_open(handle, 0, err));
    uint16_t count = 0;
    const uint64_t *below = NULL;
    if (vf_tiff_long(handle->tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE &&
        TIFFGetField(handle->tiff, TIFFTAG_SUBIFD, &count, &below) && count)
        VF_TRY(list_subdirectory(stack, below[0], err));
    VF_TRY(list_pages(stack, handle, most, stop, err));
    if (!stack->page_count)
        return vf_fail_damaged(err, "holds a mask but no picture");
    const bool listed_all = stack->page_count != most;
    drop_reduced_pages(stack);
    drop_small_pages(stack);

    const uint64_t first = stack->pages[0].directory;
    if (TIFFCurrentDirOffset(handle->tiff) != first || *stack->early_end.message) {
        vf_tiff_handle_close(handle);
        *handle = handle_for(stack);
        VF_TRY(vf_tiff_handle_open(handle, first, err));
    }
    return describe(stack, handle->tiff, listed_all, err);
}

vf_status vf_tiff_stack_open(vf_tiff_stack *stack, const char *name, bool first_only,
                             const vf_stop *stop, vf_error *err)
{
    VF_TRY(vf_bytes_open(&stack->bytes, name, stop, err));
    if (stack->bytes.live)
        return vf_fail_damaged(err, "is not a regular file");
    vf_tiff_handle handle = handle_for(stack);
    const vf_status status = index_pages(stack, &handle, first_only ? FEW_PAGES : -1, stop, err);
    vf_tiff_handle_close(&handle);
    return status;
}

void vf_tiff_stack_close(vf_tiff_stack *stack)
{
    vf_bytes_close(&stack->bytes);
    free(stack->pages);
    stack->pages = NULL;
}

/* Each page gets a handle of its own, so that threads share nothing and no state piles up. */
static vf_status load_page(const vf_tiff_stack *stack, int page, vf_image *image, vf_error *err)
{
    const int listed = stack->bare_page_bytes ? 0 : page;
    if (listed >= stack->page_count)
        return vf_fail_damaged(err, "has more slices than pages");
    vf_tiff_handle handle = handle_for(stack);
    vf_status status = vf_tiff_handle_open(&handle, stack->pages[listed].directory, err);
    handle.shift = (uint64_t)page * stack->bare_page_bytes;
    if (status == VF_OK)
        status = vf_tiff_page_decode(&handle, image, err);
    vf_tiff_handle_close(&handle);
    return status;
}

static void keep_brighter_row(uint8_t *to, const uint8_t *from, int bytes, int depth)
{
    for (int at = 0; depth == 8 && at < bytes; at++)
        to[at] = FFMAX(to[at], from[at]);
    for (int at = 0; depth == 16 && at < bytes; at += 2)
        *(uint16_t *)(to + at) = FFMAX(*(uint16_t *)(to + at), *(const uint16_t *)(from + at));
    for (int at = 0; depth == 32 && at < bytes; at += 4)
        *(float *)(to + at) = fmaxf(*(float *)(to + at), *(const float *)(from + at));
}

static vf_status keep_brighter(AVFrame *to, const AVFrame *from, vf_error *err)
{
    if (to->format != from->format || !vf_same_size(vf_av_frame_size(to), vf_av_frame_size(from)))
        return vf_fail_damaged(err, "has slices of different sizes or depths");
    const AVComponentDescriptor *first = &av_pix_fmt_desc_get(to->format)->comp[0];
    for (int p = 0; p < av_pix_fmt_count_planes(to->format); p++)
        for (ptrdiff_t y = 0; y < to->height; y++)
            keep_brighter_row(to->data[p] + y * to->linesize[p],
                              from->data[p] + y * from->linesize[p], to->width * first->step,
                              first->depth);
    return VF_OK;
}

vf_status vf_tiff_stack_load(const vf_tiff_stack *stack, int frame, vf_image *image, vf_error *err)
{
    const vf_tiff_axes *axes = &stack->axes;
    *image = (vf_image){ 0 };
    vf_status status = load_page(stack, frame * axes->frame_step, image, err);
    for (int z = 1; z < axes->slices && status == VF_OK; z++) {
        vf_image slice = { 0 };
        status = load_page(stack, frame * axes->frame_step + z * axes->slice_step, &slice, err);
        image->damaged |= slice.damaged;
        if (status == VF_OK && image->frame && slice.frame)
            status = keep_brighter(image->frame, slice.frame, err);
        av_frame_free(&slice.frame);
    }
    if (status != VF_OK)
        av_frame_free(&image->frame);
    return status;
}

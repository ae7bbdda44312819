/* TIFF stacks, HEIC and AVIF, the headers of other images, and the range of their samples. */
/* Links: io/input/image/tiff io/input/image/heif.c io/input/common/thumbnails.c */
/* Links: io/input/image/header.c */
/* Links: io/input/range/samples.c io/input/range/survey.c io/ffmpeg/picture.c io/ffmpeg/bytes.c */
/* Links: io/ffmpeg/failure.c io/ffmpeg/remote.c io/ffmpeg/network.c io/ffmpeg/wait.c */
/* Links: io/ffmpeg/trust.c io/document.c io/ffmpeg/log.c core/status.c */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/ffmpeg/picture.h"
#include "io/input/image/header.h"
#include "io/input/image/heif.h"
#include "io/input/image/tiff/stack.h"
#include "io/input/range/survey.h"
#include "test/fuzz/fuzz.h"

/* Larger pictures take the same paths, only more slowly. */
enum { MOST_PIXELS = 1 << 18, MOST_SLICES = 16 };

static void check_image(vf_status status, vf_image *image, const vf_error *err)
{
    assert(status == VF_OK ? image->frame != NULL : err->damaged);
    if (status == VF_OK && vf_has_open_range(image->frame)) {
        vf_range_survey survey = vf_range_survey_start();
        vf_range_survey_add(&survey, image->frame);
        const vf_range range = vf_range_survey_result(&survey, false);
        assert(!survey.has_floats ||
               (vf_range_in_use(range) &&
                vf_quantise_floats(&image->frame, range, &(vf_error){ 0 }) == VF_OK));
    }
    av_frame_free(&image->frame);
}

static void try_tiff(const uint8_t *data, size_t size)
{
    const int fd = memfd_create(FUZZ_NAME, 0);
    assert(write(fd, data, size) == (ssize_t)size);
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", fd);
    const vf_stop never = { 0 };
    vf_tiff_stack stack = { 0 };
    vf_error err;
    const vf_status status = vf_tiff_stack_open(&stack, name, false, &never, &err);
    assert(status == VF_OK ? stack.frames > 0 && vf_size_allowed(stack.size) : err.damaged);
    bool is_small = status == VF_OK && stack.axes.slices <= MOST_SLICES;
    for (int i = 0; i < stack.page_count; i++)
        is_small &= vf_area(stack.pages[i].size) <= MOST_PIXELS;
    for (int last = 0; is_small && last < 2; last++) {
        vf_image image;
        check_image(vf_tiff_stack_load(&stack, last * (stack.frames - 1), &image, &err), &image,
                    &err);
    }
    vf_tiff_stack_close(&stack);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const vf_image_header still = vf_image_header_parse(FUZZ_NAME, data, size);
    assert(!still.exif_mark || still.exif_mark < size);
    if (still.format == VF_IMAGE_TIFF)
        try_tiff(data, size);
    if (still.format == VF_IMAGE_HEIF && vf_area(vf_heif_size(data, size)) <= MOST_PIXELS) {
        vf_image image = { 0 };
        vf_error err;
        check_image(vf_heif_decode(data, size, &image, &err), &image, &err);
    }
    return 0;
}

#include "test/quality/motion.h"

#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <png.h>
#include <stdlib.h>

#include "io/name.h"
#include "test/quality/matches.h"

enum { STILL = 0, MOVING = 255 }; /* other labels are not scored */

typedef struct {
    double hits, false_alarms, misses;
} pixel_counts;

typedef struct {
    png_byte *pixels;
    size_t width, height;
} grey;

static grey read_grey(const char *path)
{
    png_image image = { .version = PNG_IMAGE_VERSION };
    if (!png_image_begin_read_from_file(&image, path))
        errx(EXIT_FAILURE, "%s: %s", path, image.message);
    image.format = PNG_FORMAT_GRAY;
    png_byte *pixels = calloc(image.width, image.height);
    if (!pixels || !png_image_finish_read(&image, NULL, pixels, 0, NULL))
        errx(EXIT_FAILURE, "%s: cannot be read", path);
    return (grey){ pixels, image.width, image.height };
}

static void count_frame(const char *label_path, const char *masks, pixel_counts *counts)
{
    char mask_path[PATH_MAX];
    snprintf(mask_path, sizeof mask_path, "%s/mask_%s", masks, vf_path_last(label_path));
    const grey truth = read_grey(label_path), mask = read_grey(mask_path);
    if (mask.width != truth.width || mask.height != truth.height)
        errx(EXIT_FAILURE, "%s: its mask has another size", label_path);
    for (size_t i = 0; i < truth.width * truth.height; i++) {
        counts->hits += mask.pixels[i] && truth.pixels[i] == MOVING;
        counts->false_alarms += mask.pixels[i] && truth.pixels[i] == STILL;
        counts->misses += !mask.pixels[i] && truth.pixels[i] == MOVING;
    }
    free(truth.pixels);
    free(mask.pixels);
}

/* Names reach the shell through the environment, where they need no quoting. */
static void write_masks(const char *sequence, const char *masks)
{
    setenv("SEQUENCE", sequence, 1);
    setenv("MASKS", masks, 1);
    if (system("exec \"$VFLOW\" --device \"${VFLOW_DEVICE:-cpu}\" --quiet --motion \"$MASKS\" "
               "--motion-format masks -- \"$SEQUENCE/input.mp4\"") != 0)
        errx(EXIT_FAILURE, "%s: vflow failed", sequence);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *position)
{
    (void)about, (void)type, (void)position;
    return remove(path);
}

static double f_measure(const char *sequence)
{
    char masks[] = "/tmp/vflow-masks-XXXXXX";
    if (!mkdtemp(masks))
        err(EXIT_FAILURE, "%s", masks);
    write_masks(sequence, masks);
    glob_t labels = matches(sequence, "gt/*.png");
    pixel_counts counts = { 0 };
    for (size_t i = 0; i < labels.gl_pathc; i++)
        count_frame(labels.gl_pathv[i], masks, &counts);
    globfree(&labels);
    nftw(masks, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return 2 * counts.hits / (2 * counts.hits + counts.false_alarms + counts.misses);
}

void score_motion(const char *data, target_counts *targets)
{
    glob_t videos = matches(data, "change/*/input.mp4");
    double mean = 0;
    for (size_t i = 0; i < videos.gl_pathc; i++) {
        char *sequence = videos.gl_pathv[i], title[64];
        *strrchr(sequence, '/') = '\0';
        snprintf(title, sizeof title, "%s F", vf_path_last(sequence));
        const double f = f_measure(sequence);
        check_target(title, f, AT_LEAST, 0.65, targets);
        mean += f / (double)videos.gl_pathc;
    }
    globfree(&videos);
    check_target("mean F of motion", mean, AT_LEAST, 0.82, targets);
}

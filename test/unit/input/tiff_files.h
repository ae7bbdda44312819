/* Writes small TIFF files. What cannot be done fails the test. */
#ifndef VF_TEST_UNIT_INPUT_TIFF_FILES_H
#define VF_TEST_UNIT_INPUT_TIFF_FILES_H

#include <stdbool.h>
#include <tiffio.h>

enum { PAGE_WIDTH = 37, PAGE_HEIGHT = 21 }; /* partial tiles, strips and bytes */

/* A member that is 0 gives one channel of unsigned bytes, uncompressed, with black at zero. */
typedef struct {
    int width, height;
    int bits, format, samples;
    int compression, predictor;
    int photometric;
    bool white_is_zero, planar, tiled;
    int subfile_type;
    const char *description;
    /* Each sample is offset + gain * page_pattern(). */
    double offset, gain;
} page;

/* From 0 to 255, both of which it reaches in blocks of 2x2. */
int page_pattern(int x, int y, int channel);

/* The mode is libtiff's: "w", with "b" for big-endian and "8" for BigTIFF. */
void write_tiff(const char *name, const char *mode, const page *pages, int count);

#endif

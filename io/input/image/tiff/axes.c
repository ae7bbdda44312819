#include "io/input/image/tiff/axes.h"

#include <jansson.h>
#include <libavutil/avstring.h>
#include <libavutil/macros.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNEL, SLICE, TIME, AXES, MOST_COLOURS = 4 };
static const char LETTERS[] = "CZT";

typedef struct {
    double sizes[AXES];   /* below 1 if an axis is not stated */
    char order[AXES + 1]; /* their letters, from the one that changes with each page */
    bool is_composite;    /* channels alone make one picture */
} dimensions;

vf_tiff_axes vf_tiff_plain_axes(int pages)
{
    return (vf_tiff_axes){
        .pages = pages, .frames = pages, .slices = 1, .channels = 1, .frame_step = 1
    };
}

static vf_tiff_axes axes_of(const dimensions *d)
{
    int sizes[AXES] = { 1, 1, 1 }, steps[AXES] = { 0 }, pages = 1;
    for (const char *letter = d->order; *letter; letter++) {
        const char *known = strchr(LETTERS, *letter);
        const ptrdiff_t axis = known ? known - LETTERS : 0;
        if (!known || steps[axis] || !(d->sizes[axis] * pages < INT_MAX))
            return (vf_tiff_axes){ 0 };
        steps[axis] = pages;
        sizes[axis] = (int)FFMAX(d->sizes[axis], 1);
        pages *= sizes[axis];
    }
    /* tifffile calls the first axis of any array channels, unless it is told better. */
    if (sizes[CHANNEL] == pages && !(d->is_composite && pages <= MOST_COLOURS))
        return vf_tiff_plain_axes(pages);
    const int along = sizes[TIME] > 1 ? TIME : SLICE;
    return (vf_tiff_axes){ .pages = pages,
                           .frames = sizes[along],
                           .slices = along == TIME ? sizes[SLICE] : 1,
                           .channels = sizes[CHANNEL],
                           .frame_step = steps[along],
                           .slice_step = steps[SLICE] };
}

/* The text after the key, or "". */
static const char *value_of(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at ? at + strlen(key) : "";
}

static double number_of(const char *text, const char *key)
{
    return strtod(value_of(text, key), NULL);
}

/* Gives 0 for a rate that --input-fps would refuse. The unit is the second unless it is known. */
static double rate_of(double interval, const char *unit)
{
    static const struct {
        const char *beginning;
        double seconds;
    } units[] = { { "ms", 1e-3 },      { "milli", 1e-3 },  { "us", 1e-6 },    { "\xc2\xb5", 1e-6 },
                  { "\\u00B5", 1e-6 }, { "&#181;", 1e-6 }, { "micro", 1e-6 }, { "n", 1e-9 },
                  { "min", 60 },       { "h", 3600 },      { "d", 86400 } };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(units); i++)
        if (av_stristart(unit, units[i].beginning, NULL))
            interval *= units[i].seconds;
    return interval >= 1e-6 && interval <= 1e6 ? 1 / interval : 0;
}

static vf_tiff_axes imagej_axes(const char *text)
{
    const dimensions d = { .sizes = { number_of(text, "\nchannels="), number_of(text, "\nslices="),
                                      number_of(text, "\nframes=") },
                           .order = "CZT",
                           .is_composite = !strstr(text, "\nmode=grayscale") };
    vf_tiff_axes axes = axes_of(&d);
    const double images = number_of(text, "\nimages="), playback = number_of(text, "\nfps=");
    if (images >= 1 && images < INT_MAX && images != axes.pages)
        axes = vf_tiff_plain_axes((int)images);
    axes.fps = rate_of(number_of(text, "\nfinterval="), value_of(text, "\ntunit="));
    if (axes.fps == 0 && playback > 0)
        axes.fps = rate_of(1 / playback, "");
    axes.may_be_bare = true;
    return axes;
}

/* The value of an attribute of the XML element that begins here, or "". */
static const char *attribute_of(const char *element, const char *name)
{
    const size_t size = strcspn(element, ">"), length = strlen(name);
    for (const char *at = element; (at = memmem(at, size - (size_t)(at - element), name, length));
         at += length)
        if (av_isspace(at[-1]) && at[length] == '=' && at[length + 1])
            return at + length + 2;
    return "";
}

static vf_tiff_axes ome_axes(const char *pixels, int samples_per_pixel)
{
    dimensions d = { .sizes = { strtod(attribute_of(pixels, "SizeC"), NULL) / samples_per_pixel,
                                strtod(attribute_of(pixels, "SizeZ"), NULL),
                                strtod(attribute_of(pixels, "SizeT"), NULL) },
                     .is_composite = true };
    const char *order;
    if (!av_strstart(attribute_of(pixels, "DimensionOrder"), "XY", &order))
        return (vf_tiff_axes){ 0 };
    av_strlcpy(d.order, order, sizeof d.order);
    vf_tiff_axes axes = axes_of(&d);
    axes.fps = rate_of(strtod(attribute_of(pixels, "TimeIncrement"), NULL),
                       attribute_of(pixels, "TimeIncrementUnit"));
    return axes;
}

/* As in {"shape": [10, 2, 48, 64], "axes": "TCYX"}. A shape alone counts the pages of a file whose
 * directories are left out. */
static vf_tiff_axes tifffile_axes(const json_t *root, int samples_per_pixel)
{
    const json_t *shape = json_object_get(root, "shape");
    const char *letters = json_string_value(json_object_get(root, "axes"));
    const size_t count = json_array_size(shape), in_page = samples_per_pixel > 1 ? 3 : 2;
    const size_t outer = count > in_page ? count - in_page : 0;
    dimensions d = { .is_composite = true };
    bool is_named = letters && strlen(letters) == count && outer <= AXES;
    double pages = 1;
    for (size_t i = 0; i < outer; i++) {
        const double size = json_number_value(json_array_get(shape, i));
        const char *known = is_named ? strchr(LETTERS, letters[i]) : NULL;
        pages *= size;
        is_named = known;
        if (known) {
            d.order[outer - 1 - i] = *known;
            d.sizes[known - LETTERS] = size;
        }
    }
    const bool is_bare = json_is_true(json_object_get(root, "truncated"));
    vf_tiff_axes axes = { 0 };
    if (is_named && outer)
        axes = axes_of(&d);
    else if (is_bare && pages >= 1 && pages < INT_MAX)
        axes = vf_tiff_plain_axes((int)pages);
    axes.may_be_bare = is_bare;
    return axes;
}

vf_tiff_axes vf_tiff_described_axes(const char *description, int samples_per_pixel)
{
    if (!description)
        return (vf_tiff_axes){ 0 };
    if (av_strstart(description, "ImageJ=", NULL) || av_strstart(description, "SCIFIO=", NULL))
        return imagej_axes(description);
    const char *pixels = strstr(description, "Pixels ");
    if (pixels && strstr(description, "OME"))
        return ome_axes(pixels, samples_per_pixel);
    json_t *root = json_loads(description, 0, NULL);
    const vf_tiff_axes axes = tifffile_axes(root, samples_per_pixel);
    json_decref(root);
    return axes;
}

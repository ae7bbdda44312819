#include "io/ffmpeg/crop.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>
#include <math.h>

/* Of the boxes or elements in one parent, no more are looked at. */
enum { MAX_CHILDREN = 1024 };

/* The content of a box or element. One that was not found is empty, and so are its children. */
typedef struct {
    const vf_bytes *bytes;
    int64_t start, end;
} span;

/* Reads the child at the parent's start, and moves that on. False at the end. */
typedef bool child_reader(span *parent, uint64_t *type, span *child);

static bool is_empty(span s)
{
    return s.start >= s.end;
}

/* Big-endian, of up to 8 bytes. 0 if the span does not hold it. */
static uint64_t number_at(span s, int64_t offset, int64_t size)
{
    uint8_t digits[8];
    uint64_t number = 0;
    if (size > 0 && size <= 8 && offset + size <= s.end - s.start &&
        vf_bytes_read_at(s.bytes, s.start + offset, digits, (size_t)size))
        for (int i = 0; i < size; i++)
            number = number << 8 | digits[i];
    return number;
}

static span skip(span s, int64_t bytes)
{
    s.start += FFMIN(bytes, s.end - s.start);
    return s;
}

/* A size beyond the parent's, as for "unknown", reaches to its end. */
static span take(span *parent, int header, uint64_t size)
{
    span child = skip(*parent, header);
    child.end = child.start + (int64_t)FFMIN(size, (uint64_t)(child.end - child.start));
    parent->start = child.end;
    return child;
}

/* The next child of this type, past which the parent's start moves. */
static span find_next(span *parent, child_reader *read_child, uint64_t wanted)
{
    uint64_t type;
    span child;
    for (int i = 0; i < MAX_CHILDREN && read_child(parent, &type, &child); i++)
        if (type == wanted)
            return child;
    return (span){ parent->bytes, 0, 0 };
}

static vf_container_crop crop_of(vf_point stored, vf_point corner, vf_point far, vf_point display)
{
    const double width = far.x - corner.x, height = far.y - corner.y;
    if (!(corner.x >= 0 && corner.y >= 0 && width >= 1 && height >= 1 && far.x <= stored.x &&
          far.y <= stored.y && fmax(stored.x, stored.y) <= VF_MAX_SIDE) ||
        (width == stored.x && height == stored.y))
        return (vf_container_crop){ 0 };
    const bool has_display =
        display.x > 0 && display.y > 0 && display.x * stored.y != display.y * stored.x;
    return (vf_container_crop){ { (int)corner.x, (int)corner.y, (int)width, (int)height },
                                has_display ? display.x * height / (display.y * width) : 0 };
}

static bool read_box(span *parent, uint64_t *type, span *box)
{
    const uint64_t stated = number_at(*parent, 0, 4);
    const int header = stated == 1 ? 16 : 8;
    const uint64_t size = stated == 1 ? number_at(*parent, 8, 8) : stated ? stated : UINT64_MAX;
    *type = number_at(*parent, 4, 4);
    if (!*type || size < (uint64_t)header)
        return false;
    *box = take(parent, header, size - (uint64_t)header);
    return true;
}

static span box_in(span parent, const char *name)
{
    return find_next(&parent, read_box, AV_RB32(name));
}

static double fraction_at(span box, int offset)
{
    return (int32_t)number_at(box, offset, 4) / (double)number_at(box, offset + 4, 4);
}

static vf_container_crop clean_aperture(span track)
{
    enum { FIRST_ENTRY_AT = 8, SIZE_AT = 24, CHILDREN_AT = 78 };
    span entries =
        skip(box_in(box_in(box_in(box_in(track, "mdia"), "minf"), "stbl"), "stsd"), FIRST_ENTRY_AT);
    span entry;
    if (!read_box(&entries, &(uint64_t){ 0 }, &entry))
        return (vf_container_crop){ 0 };
    const span children = skip(entry, CHILDREN_AT), aperture = box_in(children, "clap");
    const vf_point stored = { (double)number_at(entry, SIZE_AT, 2),
                              (double)number_at(entry, SIZE_AT + 2, 2) };
    const vf_point size = { fraction_at(aperture, 0), fraction_at(aperture, 8) };
    const vf_point corner = { (stored.x - size.x) / 2 + fraction_at(aperture, 16),
                              (stored.y - size.y) / 2 + fraction_at(aperture, 24) };

    /* The track's header ends with the display size, which counts unless the aspect is stated. */
    const span header = box_in(track, "tkhd"),
               last = skip(header, FFMAX(header.end - header.start - 8, 0));
    const vf_point display = { (double)number_at(last, 0, 4), (double)number_at(last, 4, 4) };
    return crop_of(stored, (vf_point){ floor(corner.x), floor(corner.y) },
                   (vf_point){ floor(corner.x + size.x), floor(corner.y + size.y) },
                   is_empty(box_in(children, "pasp")) ? display : (vf_point){ 0 });
}

vf_container_crop vf_mov_crop(const vf_bytes *bytes, int track_id)
{
    span movie = box_in((span){ bytes, 0, INT64_MAX }, "moov");
    for (span track; !is_empty(track = find_next(&movie, read_box, MKBETAG('t', 'r', 'a', 'k')));) {
        const span header = box_in(track, "tkhd");
        const bool has_long_times = number_at(header, 0, 1) == 1;
        if (number_at(header, has_long_times ? 20 : 12, 4) == (uint32_t)track_id)
            return clean_aperture(track);
    }
    return (vf_container_crop){ 0 };
}

/* An element's identifier and size each say their length by their first set bit. */
static int length_at(span s, int offset)
{
    const unsigned first = (unsigned)number_at(s, offset, 1);
    return first ? 8 - av_log2(first) : 0;
}

static bool read_element(span *parent, uint64_t *id, span *element)
{
    const int id_bytes = length_at(*parent, 0), size_bytes = length_at(*parent, id_bytes);
    if (!id_bytes || !size_bytes)
        return false;
    const uint64_t unknown = (UINT64_C(1) << 7 * size_bytes) - 1;
    const uint64_t size = number_at(*parent, id_bytes, size_bytes) & unknown;
    *id = number_at(*parent, 0, id_bytes);
    *element = take(parent, id_bytes + size_bytes, size == unknown ? UINT64_MAX : size);
    return true;
}

static span element_in(span parent, uint64_t id)
{
    return find_next(&parent, read_element, id);
}

static double value_in(span parent, uint64_t id)
{
    const span element = element_in(parent, id);
    return (double)number_at(element, 0, element.end - element.start);
}

static vf_container_crop pixel_crop(span video)
{
    enum { WIDTH = 0xb0, HEIGHT = 0xba, DISPLAY_WIDTH = 0x54b0, DISPLAY_HEIGHT = 0x54ba };
    enum { BOTTOM = 0x54aa, TOP = 0x54bb, LEFT = 0x54cc, RIGHT = 0x54dd };
    const vf_point stored = { value_in(video, WIDTH), value_in(video, HEIGHT) };
    return crop_of(
        stored, (vf_point){ value_in(video, LEFT), value_in(video, TOP) },
        (vf_point){ stored.x - value_in(video, RIGHT), stored.y - value_in(video, BOTTOM) },
        (vf_point){ value_in(video, DISPLAY_WIDTH), value_in(video, DISPLAY_HEIGHT) });
}

vf_container_crop vf_matroska_crop(const vf_bytes *bytes, int earlier_videos)
{
    enum { SEGMENT = 0x18538067, TRACKS = 0x1654ae6b, TRACK = 0xae, VIDEO = 0xe0 };
    span tracks = element_in(element_in((span){ bytes, 0, INT64_MAX }, SEGMENT), TRACKS);
    for (span track; !is_empty(track = find_next(&tracks, read_element, TRACK));) {
        const span video = element_in(track, VIDEO);
        if (!is_empty(video) && earlier_videos-- == 0)
            return pixel_crop(video);
    }
    return (vf_container_crop){ 0 };
}

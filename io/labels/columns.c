#include "io/labels/columns.h"

#include <libavutil/avstring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Column names, in lower case and without separators. Of two that a header has, the earlier counts.
 */
static const char *const IMAGE_NAMES[] = { "image",     "filename", "imagename", "imagepath",
                                           "imagefile", "filepath", "file",      "path",
                                           "img",       "imgname",  "imgpath",   "imageid",
                                           "name",      NULL };
static const char *const CLASS_NAMES[] = { "class",      "classname",    "label",   "labelname",
                                           "category",   "categoryname", "classid", "labelid",
                                           "categoryid", "cls",          NULL };
static const char *const CROWD_NAMES[] = { "iscrowd", "crowd", "isgroupof", NULL };
static const char *const WIDTH_NAMES[] = { "imagewidth", "imgwidth", NULL };
static const char *const HEIGHT_NAMES[] = { "imageheight", "imgheight", NULL };

static const char *const BOX_PREFIXES[] = { "bbox", "box", "bb", "", NULL };

/* Without names of its own for the last two numbers, a layout takes w and h, or width and height.
 * Corners come before that, since width and height beside them are usually the image's. */
static const struct {
    vf_box_format format;
    const char *names[4];
} LAYOUTS[] = {
    { VF_CORNER_AND_SIZE, { "x", "y", "w", "h" } },
    { VF_TWO_CORNERS, { "xmin", "ymin", "xmax", "ymax" } },
    { VF_TWO_CORNERS, { "minx", "miny", "maxx", "maxy" } },
    { VF_TWO_CORNERS, { "x1", "y1", "x2", "y2" } },
    { VF_TWO_CORNERS, { "x0", "y0", "x1", "y1" } },
    { VF_TWO_CORNERS, { "x", "y", "x2", "y2" } },
    { VF_TWO_CORNERS, { "xtl", "ytl", "xbr", "ybr" } },
    { VF_TWO_CORNERS, { "left", "top", "right", "bottom" } },
    { VF_CORNER_AND_SIZE, { "x", "y" } },
    { VF_CORNER_AND_SIZE, { "left", "top" } },
    { VF_CORNER_AND_SIZE, { "xmin", "ymin" } },
    { VF_CORNER_AND_SIZE, { "x1", "y1" } },
    { VF_CORNER_AND_SIZE, { "x0", "y0" } },
    { VF_CENTRE_AND_SIZE, { "cx", "cy" } },
    { VF_CENTRE_AND_SIZE, { "xc", "yc" } },
    { VF_CENTRE_AND_SIZE, { "xcenter", "ycenter" } },
    { VF_CENTRE_AND_SIZE, { "centerx", "centery" } },
    { VF_CENTRE_AND_SIZE, { "xcentre", "ycentre" } },
    { VF_CENTRE_AND_SIZE, { "centrex", "centrey" } },
};

enum { NAME_SIZE = 32 };

/* A name that comes twice gets a negative position. */
bool vf_header_add(json_t *header, const char *cell, size_t length, int position)
{
    char name[NAME_SIZE] = "";
    for (size_t i = 0, end = 0; i < length && end + 1 < sizeof name; i++)
        if (!strchr(" _-.", cell[i]))
            name[end++] = (char)av_tolower(cell[i]);
    char *unit = strstr(name, "(px)");
    if (unit)
        *unit = '\0';
    const int marked = json_object_get(header, name) ? -position : position;
    return json_object_set_new_nocheck(header, name, json_integer(marked)) == 0;
}

static bool take(vf_columns *columns, vf_label_column column, const json_t *header,
                 const char *prefix, const char *name)
{
    char key[NAME_SIZE];
    snprintf(key, sizeof key, "%s%s", prefix, name);
    const int position = (int)json_integer_value(json_object_get(header, key));
    if (position || !columns->names[column])
        columns->names[column] = name;
    if (position < 0)
        columns->named_twice = name;
    columns->positions[column] = abs(position);
    return position != 0;
}

static bool take_any(vf_columns *columns, vf_label_column column, const json_t *header,
                     const char *const *names)
{
    while (*names && !take(columns, column, header, "", *names))
        names++;
    return *names;
}

static bool take_number(vf_columns *columns, int number, const json_t *header, const char *name)
{
    const char *const *prefix = BOX_PREFIXES;
    while (*prefix &&
           !take(columns, (vf_label_column)(VF_COLUMN_BOX + number), header, *prefix, name))
        prefix++;
    return *prefix;
}

/* Returns how many of the layout's numbers the header has. */
static int take_layout(vf_columns *columns, const json_t *header, size_t layout)
{
    static const char *const sizes[][2] = { [2] = { "w", "width" }, [3] = { "h", "height" } };
    const char *const *names = LAYOUTS[layout].names;
    int found = 0;
    *columns = (vf_columns){ .format = LAYOUTS[layout].format };
    for (int i = 0; i < 4; i++)
        found += names[i] ? take_number(columns, i, header, names[i])
                          : take_number(columns, i, header, sizes[i][0]) ||
                                take_number(columns, i, header, sizes[i][1]);
    return found;
}

static vf_columns box_columns(const json_t *header)
{
    vf_columns best = { 0 };
    int most = -1;
    for (size_t layout = 0; layout < sizeof LAYOUTS / sizeof *LAYOUTS && most < 4; layout++) {
        /* With three numbers of two corners, the fourth is misspelt. */
        if (most == 3 && best.format == VF_TWO_CORNERS && LAYOUTS[layout].format != VF_TWO_CORNERS)
            break;
        vf_columns columns;
        const int found = take_layout(&columns, header, layout);
        if (found > most) {
            best = columns;
            most = found;
        }
    }
    return best;
}

vf_columns vf_columns_of(const json_t *header)
{
    vf_columns columns = box_columns(header);
    take_any(&columns, VF_COLUMN_IMAGE, header, IMAGE_NAMES);
    take_any(&columns, VF_COLUMN_CROWD, header, CROWD_NAMES);
    const bool has_class = take_any(&columns, VF_COLUMN_CLASS, header, CLASS_NAMES);
    const bool has_size = take_any(&columns, VF_COLUMN_IMAGE_WIDTH, header, WIDTH_NAMES) &&
                          take_any(&columns, VF_COLUMN_IMAGE_HEIGHT, header, HEIGHT_NAMES);
    /* Tables that were made from Pascal VOC's XML keep its names. */
    if (columns.format == VF_TWO_CORNERS && !has_size) {
        take(&columns, VF_COLUMN_IMAGE_WIDTH, header, "", "width");
        take(&columns, VF_COLUMN_IMAGE_HEIGHT, header, "", "height");
    }
    if (columns.format == VF_TWO_CORNERS && !has_class &&
        strcmp(columns.names[VF_COLUMN_IMAGE], "name") != 0)
        take(&columns, VF_COLUMN_CLASS, header, "", "name");
    return columns;
}

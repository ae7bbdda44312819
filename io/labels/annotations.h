/* What labels say, before any image has been looked at. */
#ifndef VF_IO_LABELS_ANNOTATIONS_H
#define VF_IO_LABELS_ANNOTATIONS_H

#include <jansson.h>

#include "core/shapes.h"
#include "io/document.h"

enum { VF_MAX_LABELLED_IMAGES = 1 << 20, VF_MAX_LABELLED_BOXES = 1 << 22 };

/* Where something is said: on a line, or else in an item of one of COCO's lists. */
typedef struct {
    const char *list;
    int number;
} vf_spot;

enum {
    VF_BOX_FRACTIONS = 1, /* of the image's width and height, and not pixels */
    VF_BOX_CROWD = 2,     /* a region of objects that are not labelled one by one */
};

typedef struct {
    double numbers[4]; /* x, y, width and height */
    unsigned flags;
    vf_spot spot;
} vf_sheet_box;

typedef struct {
    char *name;
    vf_spot spot;   /* of its first mention */
    vf_size stated; /* 0x0 unless the labels give its size */
    vf_sheet_box *boxes;
    int box_count;
} vf_sheet_image;

/* Starts as zero or with vf_sheet_begin(), and is to be freed even after a failure. */
typedef struct {
    const char *name;       /* of the label file; NULL for a folder, whose images speak alone */
    vf_sheet_image *images; /* in the order of their first mention */
    int count, box_count;   /* crowds included */
    char *category; /* those that are taken, with commas between; NULL if the labels have none */
    json_t *categories; /* all that the labels know */
    json_t *spellings;  /* of typed categories, by their plain form */
    json_t *indices;    /* of the images, by composed name */
} vf_sheet;

/* The name and the list of the categories to take may be NULL. */
vf_status vf_sheet_begin(vf_sheet *sheet, const char *name, const char *category, vf_error *err);
/* Reads a table or COCO's JSON. Gives at least one box. */
vf_status vf_sheet_parse(vf_document document, const char *category, vf_sheet *sheet,
                         vf_error *err);
void vf_sheet_free(vf_sheet *sheet);

/* Like vf_refuse(). */
vf_status vf_sheet_refuse(const vf_sheet *sheet, vf_spot spot, vf_error *err, const char *format,
                          ...) __attribute__((format(printf, 4, 5), warn_unused_result));

/* The formats of labels, and how they fill a sheet. */
vf_status vf_sheet_csv(vf_document document, vf_sheet *sheet, vf_error *err);
vf_status vf_sheet_coco(vf_document document, vf_sheet *sheet, vf_error *err);
vf_status vf_sheet_folder(const char *folder, vf_sheet *sheet, vf_error *err);
/* Gives the index of the image of that name, which is added if it is new. */
vf_status vf_sheet_mention(vf_sheet *sheet, const char *name, vf_spot spot, int *index,
                           vf_error *err);
/* The numbers are x, y, width and height. */
vf_status vf_sheet_add_box(vf_sheet *sheet, int index, const double numbers[4], unsigned flags,
                           vf_spot spot, vf_error *err);
/* Whether those can be VF_BOX_FRACTIONS. */
bool vf_are_fractions(const double numbers[4]);

/* Notes a category that the labels name, whether or not a box has it. */
vf_status vf_sheet_declare(vf_sheet *sheet, const char *category, vf_error *err);
/* Notes the category of a box, and says whether the box is to be added. */
vf_status vf_sheet_select(vf_sheet *sheet, const char *category, bool *wanted, vf_error *err);
/* The same for a category that was typed anew for each box, so that Car and "car." are car. */
vf_status vf_sheet_select_typed(vf_sheet *sheet, const char *category, bool *wanted, vf_error *err);
/* After the last box. Fails, with the labels' name, if none was asked for and there are several, or
 * if one that was asked for is unknown. */
vf_status vf_sheet_settle_category(vf_sheet *sheet, const char *name, vf_error *err);

#endif

/* The images, boxes and categories that labels list, before any image has been opened. */
#ifndef VF_IO_LABELS_ANNOTATIONS_H
#define VF_IO_LABELS_ANNOTATIONS_H

#include <jansson.h>

#include "core/shapes.h"
#include "io/document.h"

enum { VF_MAX_LABELLED_IMAGES = 1 << 20, VF_MAX_LABELLED_BOXES = 1 << 22 };

/* A place in a label file, for messages: an index into one of COCO's lists, or a line if list is
 * NULL. */
typedef struct {
    const char *list;
    int number;
} vf_source_location;

enum {
    VF_BOX_FRACTIONS = 1, /* of the image's width and height, and not pixels */
    VF_BOX_CROWD = 2,     /* a region of objects that are not labelled one by one */
};

typedef struct {
    double numbers[4]; /* x, y, width and height */
    unsigned flags;
    vf_source_location where;
} vf_annotated_box;

typedef struct {
    char *name;
    vf_source_location where; /* of its first mention */
    vf_size stated;           /* 0x0 unless the labels give its size */
    vf_annotated_box *boxes;
    int box_count;
} vf_annotated_image;

/* Starts as zero or with vf_annotations_init(), and must be freed even after a failure. */
typedef struct {
    const char *name;           /* of the label file; NULL for a folder of images */
    vf_annotated_image *images; /* in the order of their first mention */
    int count, box_count;       /* crowds included */
    char *category;     /* the selected ones, separated by commas; NULL if the labels have none */
    json_t *categories; /* all that the labels name; true for those that a box has */
    json_t *spellings;  /* the first spelling of each category, by its folded form */
    json_t *indices;    /* of the images, by composed name */
} vf_annotations;

/* The name and the list of the categories to take may be NULL. */
vf_status vf_annotations_init(vf_annotations *labels, const char *name, const char *category,
                              vf_error *err);
/* Reads a table or COCO's JSON. Gives at least one box. */
vf_status vf_annotations_parse(vf_document document, const char *category, vf_annotations *labels,
                               vf_error *err);
void vf_annotations_free(vf_annotations *labels);

/* Like vf_refuse(), for a place in the label file. */
vf_status vf_refuse_at(const vf_annotations *labels, vf_source_location where, vf_error *err,
                       const char *format, ...)
    __attribute__((format(printf, 4, 5), warn_unused_result));

/* A reader for each format, and the calls with which readers add what they find. */
vf_status vf_read_csv_labels(vf_document document, vf_annotations *labels, vf_error *err);
vf_status vf_read_coco_labels(vf_document document, vf_annotations *labels, vf_error *err);
vf_status vf_read_image_folder(const char *folder, vf_annotations *labels, vf_error *err);
/* Gives the index of the image of that name, which is added if it is new. */
vf_status vf_annotations_add_image(vf_annotations *labels, const char *name,
                                   vf_source_location where, int *index, vf_error *err);
/* The numbers are x, y, width and height. */
vf_status vf_annotations_add_box(vf_annotations *labels, int index, const double numbers[4],
                                 unsigned flags, vf_source_location where, vf_error *err);
/* Whether such numbers can be VF_BOX_FRACTIONS. */
bool vf_are_fractions(const double numbers[4]);

/* Notes a category that the labels name, whether or not a box has it. */
vf_status vf_category_declare(vf_annotations *labels, const char *category, vf_error *err);
/* Notes the category of a box, and says whether the box is to be added. */
vf_status vf_category_select(vf_annotations *labels, const char *category, bool *wanted,
                             vf_error *err);
/* The same for a category that people typed for each box: Car and "car." count as car. */
vf_status vf_category_select_loosely(vf_annotations *labels, const char *category, bool *wanted,
                                     vf_error *err);
/* Call it after the last box. Fails, with the labels' name, if none was asked for and there are
 * several, or if one that was asked for is unknown. */
vf_status vf_categories_check(vf_annotations *labels, const char *name, vf_error *err);

#endif

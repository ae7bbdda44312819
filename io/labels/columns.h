/* What the columns of a label table mean, from the names that labelling tools give them. */
#ifndef VF_IO_LABELS_COLUMNS_H
#define VF_IO_LABELS_COLUMNS_H

#include <jansson.h>
#include <stdbool.h>

typedef enum {
    VF_COLUMN_IMAGE,
    VF_COLUMN_BOX,                       /* four numbers */
    VF_COLUMN_CLASS = VF_COLUMN_BOX + 4, /* from here on they are optional */
    VF_COLUMN_CROWD,
    VF_COLUMN_IMAGE_WIDTH,
    VF_COLUMN_IMAGE_HEIGHT,
    VF_COLUMNS
} vf_label_column;

enum { VF_REQUIRED_COLUMNS = VF_COLUMN_CLASS };

typedef enum { VF_CORNER_AND_SIZE, VF_TWO_CORNERS, VF_CENTRE_AND_SIZE } vf_box_format;

typedef struct {
    vf_box_format format;
    int positions[VF_COLUMNS];     /* from 1; 0 for a column that is missing */
    const char *names[VF_COLUMNS]; /* for messages, also of a missing one that is required */
    const char *named_twice;       /* one of those, or NULL */
} vf_columns;

/* Adds a cell to a header, which starts as an empty object. False without memory. */
bool vf_header_add(json_t *header, const char *cell, size_t length, int position);

/* The interpretation of the header that comes nearest to having all the required columns. */
vf_columns vf_columns_of(const json_t *header);

#endif

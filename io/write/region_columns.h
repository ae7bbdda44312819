/* Tables of events that end with a column for each region, and so have a head for each command. */
#ifndef VF_IO_WRITE_REGION_COLUMNS_H
#define VF_IO_WRITE_REGION_COLUMNS_H

#include <stdio.h>

#include "io/directory.h"
#include "io/write/files.h"

/* The whole head of any table, to be freed. NULL without memory. */
char *vf_table_head(const vf_file_spec *spec, const vf_settings *settings);
/* Writes a row's cells for the regions, if it has any. */
bool vf_csv_region_cells(FILE *out, const vf_output *output, const void *row);

/* Whether a file, or a row's text, begins with the table's head for some regions. */
bool vf_file_has_region_head(int fd, const vf_file_spec *spec);
bool vf_is_region_head(const char *text, const vf_file_spec *spec);
/* Refuses to add rows to a table whose columns are those of other regions. */
vf_status vf_check_region_head(const vf_directory *directory, const char *name,
                               const vf_file_spec *spec, const vf_settings *settings,
                               vf_error *err);
/* Copies a row that was written for other regions, with so many empty cells in place of theirs. */
void vf_copy_without_regions(FILE *out, const char *text, const vf_file_spec *spec, int regions);

#endif

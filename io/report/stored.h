/* The jobs whose motion events lie in an output directory, whichever run wrote them. */
#ifndef VF_IO_REPORT_STORED_H
#define VF_IO_REPORT_STORED_H

#include <jansson.h>

#include "io/directory.h"
#include "io/jobs.h"

typedef enum {
    VF_EVENTS_TABLE,
    VF_REJECTED_TABLE,
    VF_CROSSINGS_TABLE,
    VF_STORED_TABLES
} vf_stored_table;

/* "events" and so on. */
extern const char *const vf_stored_table_stems[VF_STORED_TABLES];

typedef struct {
    char *folder; /* below the directory; "" is that itself */
    char *camera;
    /* What the page needs of its record of completion, with some settings among the members. */
    json_t *record;
    char tables[VF_STORED_TABLES][16]; /* their names, or "" */
    const char *crossings_directory;   /* if that table lies below another one */
} vf_stored_job;

typedef struct {
    vf_stored_job *jobs; /* in the natural order of their folders */
    size_t count;
} vf_stored_jobs;

/* Whether the listing's jobs have folders below the output directory. */
bool vf_fills_tree(const vf_listing *listing);

/* Searches the whole tree if the listing fills one, and follows links only to the listing's own
 * folders. What cannot be read is left out. stored starts as zero, and is freed even after a
 * failure. */
vf_status vf_stored_jobs_find(vf_stored_jobs *stored, const char *directory,
                              const vf_listing *listing, vf_error *err);
/* Adds the crossings that lie below the directory of --detect, whose name must outlast the jobs. */
vf_status vf_stored_jobs_find_crossings(vf_stored_jobs *stored, const char *detections,
                                        vf_error *err);
void vf_stored_jobs_free(vf_stored_jobs *stored);

/* NULL if there is none in that folder. */
const vf_stored_job *vf_stored_job_in(const vf_stored_jobs *stored, const char *folder);

enum { VF_MAX_STORED_COLUMNS = 16 };

/* Calls visit for each whole row of a job's table, if it has that, with the text of the named
 * columns: "" for those that the table lacks. The names end with NULL. */
typedef vf_status vf_cells_visitor(void *context, const char *const *cells, vf_error *err);
vf_status vf_stored_table_read(const vf_directory *top, const vf_stored_job *job,
                               vf_stored_table table, const char *const *columns,
                               vf_cells_visitor *visit, void *context, vf_error *err);

#endif

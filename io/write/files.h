/* The files that a job can write: each analysis's sets of files, in the formats of their types. */
#ifndef VF_IO_WRITE_FILES_H
#define VF_IO_WRITE_FILES_H

#include "core/graph/analysis.h"
#include "io/store/series.h"
#include "io/write/format.h"

/* One output in one format. */
typedef struct {
    const vf_output_files *set;
    const vf_format *format;
    vf_destination to;
    unsigned choice; /* its bit among the destination's formats; 0 if it needs none */
    char stem[64];
    char head[512]; /* of a table */
} vf_file_spec;

/* The list ends with NULL, and leaves room for five more sinks. */
typedef struct {
    const vf_file_spec *items[VF_MAX_SINKS - 4];
} vf_file_specs;

vf_file_specs vf_all_files(void);
vf_file_specs vf_wanted_files(const vf_settings *settings);
/* The one that has a file of this name, or NULL. */
const vf_file_spec *vf_file_spec_called(const char *name);

/* The choices of a destination's --NAME-format, with its defaults first. Ends with NULL. */
const char *const *vf_format_names(vf_destination to);
/* The bits of the choices in a list such as "flo,color". */
unsigned vf_formats_called(vf_destination to, const char *list);
/* Whether a name such as out.mp4 makes it a video. Its formats then follow from the name. */
bool vf_offers_video(vf_destination to);

vf_route vf_route_of(const vf_settings *settings, vf_destination to);
int vf_count_routes(const vf_settings *settings, vf_route route);

bool vf_spec_is_wanted(const vf_file_spec *spec, const vf_settings *settings);
bool vf_spec_streams(const vf_file_spec *spec);
/* What a destination gives to standard output; NULL if it does not go there, or if its formats are
 * not exactly one that can. */
const vf_file_spec *vf_streamed_file(const vf_settings *settings, vf_destination to);

/* The name of its files in a job's folder. */
vf_pattern vf_spec_pattern(const vf_file_spec *spec, bool stack);
/* Adds what it takes to write them. */
void vf_spec_connect(const vf_file_spec *spec, vf_inputs *inputs);
/* How many frames it is sure to cover, as far as the source's length is known. */
int64_t vf_spec_expects(const vf_file_spec *spec, const vf_write_job *job);

#endif

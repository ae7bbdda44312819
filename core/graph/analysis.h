/* An analysis is one descriptor: its options, its outputs and files, and the steps that make them.
 * Every member but the name is optional. core/analyses/diff/diff.c is a short example. */
#ifndef VF_CORE_GRAPH_ANALYSIS_H
#define VF_CORE_GRAPH_ANALYSIS_H

#include "core/draw/canvas.h"
#include "core/graph/batch.h"
#include "core/options/option.h"

/* The files of one output. A list of them ends with one that has no output. */
typedef struct {
    const vf_output *output;
    const char *stem; /* of their names */
    /* The word in --NAME-format that asks for them in their type's usual format, or "" if they need
     * none. With NULL, each format of the type is offered under its own name. */
    const char *choice;
    bool (*is_wanted)(const vf_settings *settings); /* a further condition, or NULL */
    const char *prefix;   /* for formats that bring their own stem; may be NULL */
    bool streams;         /* they can go to standard output */
    bool has_common_name; /* people give such names to files of their own */
    double png_bytes;     /* for each pixel, on real footage */
    /* The analysis into whose destination they go, or NULL for the usual one. */
    const struct vf_analysis *folder_of;
} vf_output_files;

/* A choice of --NAME-format that is no job's file, but is made of all jobs' stored files. It
 * changes none of those, so it is not among their recorded settings. A list ends with one without a
 * name. */
typedef struct {
    const char *choice;
    const char *implies; /* the choices that it is made of, as in "events,clips" */
} vf_overview;

typedef struct vf_analysis {
    const char *name; /* in --NAME DIR, --NAME-format and --measure NAME */
    /* It runs with that analysis, writes into its folder, and has no --NAME of its own. */
    const struct vf_analysis *part_of;
    const char *help;    /* of --NAME */
    const char *content; /* what --NAME writes, for messages */

    const vf_option *options; /* their offsets are into the analysis's own settings */
    size_t settings_bytes;
    const vf_output *const *outputs; /* ends with NULL */
    const vf_output_files *files;
    const vf_overview *overviews;
    const char *default_formats;
    bool takes_pairs; /* and has no result for a frame alone */
    bool has_history; /* a frame's result depends on all the frames before it */

    /* Works out the settings that depend on others, and may enable analyses that are listed before
     * it. It is called, enabled or not, from the last analysis to the first. */
    void (*configure)(vf_settings *settings);
    /* Refuses settings that do not go together, with VF_ERR_USAGE. */
    vf_status (*check)(const vf_settings *settings, vf_error *err);
    /* Works out the defaults that depend on the frame's size, so that they are recorded. */
    void (*resolve)(vf_settings *settings, vf_size size);
    /* Adds to the recorded settings what is no option's value. Returns 0, or -1 without memory. */
    int (*describe)(const vf_settings *settings, json_t *values);
    /* What a reader of its files must know beside the settings: a new object for vflow.json. */
    json_t *(*describe_files)(const vf_settings *settings, const vf_source *source, vf_size size);

    /* Says what it reads to make the outputs that are wanted. The planner runs those first. */
    void (*connect)(const vf_settings *settings, const vf_inputs *wanted, vf_inputs *inputs);
    /* The state begins all zero. Its size may depend on the settings. */
    size_t state_bytes;
    size_t (*more_state)(const vf_settings *settings);
    /* The most frames that a batch should have, or 0, if a frame is far more work than usual. */
    int (*largest_batch)(const vf_layout *layout);
    /* Carves its working memory out of the arena, and allocates nothing. It may be called often. */
    void (*plan)(void *state, const vf_layout *layout, vf_arena *arena);
    /* Allocates on the host and uploads its tables, once, before the first batch. */
    vf_status (*start)(void *state, const vf_layout *layout, vf_backend *be, vf_error *err);
    /* Enqueues the device's work on a batch. */
    void (*enqueue)(void *state, const vf_layout *layout, vf_backend *be, const vf_batch *batch);
    /* Adds values to the results once that work is done. Batches come in order, but on another
     * thread than enqueue's, which may be some batches ahead. */
    vf_status (*collect)(void *state, const vf_layout *layout, const vf_batch *batch,
                         vf_error *err);
    /* For outputs of events and of the job: takes each result just before it is committed, so it
     * never counts a frame that a stopped job leaves out. flush then fills the last result. */
    vf_status (*accumulate)(void *state, const vf_layout *layout, vf_result *result, vf_error *err);
    vf_status (*flush)(void *state, const vf_layout *layout, vf_result *last, vf_error *err);
    void (*release)(void *state);

    /* Its overlay for --annotate, which reads `drawn` on the host. Layers go from 0 up to 9. */
    vf_status (*draw)(vf_canvas canvas, const vf_result *result, const vf_settings *settings,
                      vf_error *err);
    const vf_output *drawn;
    const struct vf_analysis *drawn_with; /* it is drawn whenever that one runs; may be NULL */
    int layer;
} vf_analysis;

/* Gives settings that are all zero a place for each analysis of a list that ends with NULL. */
void vf_settings_init(vf_settings *settings, const vf_analysis *const *analyses);

/* As strchr() does, these two give what may be changed if the settings may. */
vf_analysis_settings *vf_analysis_in(const vf_settings *settings, const vf_analysis *analysis);
void *vf_own_settings(const vf_settings *settings, const vf_analysis *analysis);
/* VF_SETTINGS_OF(settings, diff) is the vf_diff_settings of vf_diff_analysis. */
#define VF_SETTINGS_OF(settings, name)                                                             \
    ((vf_##name##_settings *)vf_own_settings(settings, &vf_##name##_analysis))

/* NOLINTBEGIN(bugprone-macro-parentheses): `a` is a declaration. */
#define VF_FOR_EACH_ANALYSIS(a, settings)                                                          \
    for (const vf_analysis_settings *a = (settings)->analyses;                                     \
         a < (settings)->analyses + (settings)->analysis_count; a++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether --measure offers it. */
bool vf_is_measurable(const vf_analysis *analysis);
/* Enables the analyses that have a destination or a bit in `measure`, which counts the measurable
 * ones, and then configures all. Returns whether one of the former takes pairs. */
bool vf_choose_analyses(vf_settings *settings, unsigned measure);

/* Whether some enabled analysis passes the test, or with NULL, whether any is enabled. */
bool vf_runs_any(const vf_settings *settings, bool (*test)(const vf_analysis *analysis));
/* Such tests. */
bool vf_takes_pairs(const vf_analysis *analysis);
bool vf_has_history(const vf_analysis *analysis);

/* The outputs of the enabled analyses, or of all, by position. The list ends with NULL. */
typedef struct {
    const vf_output *items[VF_MAX_OUTPUTS];
} vf_outputs;

vf_outputs vf_outputs_of(const vf_settings *settings, bool only_enabled);

/* Tests for the needs of options. Their argument is an analysis. */
bool vf_is_enabled(const void *settings, const void *analysis);
bool vf_has_destination(const void *settings, const void *analysis);
bool vf_writes_format(const vf_settings *settings, const vf_analysis *analysis, const char *choice);

#define VF_NEED_RUNNING(name)                                                                      \
    {                                                                                              \
        "--" #name " DIR or --measure " #name, vf_is_enabled, .argument = &vf_##name##_analysis    \
    }
#define VF_NEED_FILES(name)                                                                        \
    {                                                                                              \
        "--" #name " DIR", vf_has_destination, .argument = &vf_##name##_analysis                   \
    }

/* For a row of options: VF_SETTING(vf_integer, vf_diff_settings, threshold). */
#define VF_SETTING(name, settings, member)                                                         \
    .type = &name##_type, .offset = offsetof(settings, member), .affects_results = true

#endif

/* A program's options are one table, which feeds the parser, the help, the shells' completions and
 * the record of its settings. Values land in the program's own configuration, which is only bytes
 * to this folder. */
#ifndef VF_CORE_OPTIONS_OPTION_H
#define VF_CORE_OPTIONS_OPTION_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/status.h"

typedef struct vf_option vf_option;

/* How one type of value is read, written down, freed and completed. */
typedef struct {
    /* Fails with VF_ERR_USAGE and a sentence that names the option. A flag's text is NULL. */
    vf_status (*parse)(const vf_option *option, const char *text, void *value, vf_error *err);
    /* For options that affect results. Gives NULL for a value that is not in use. */
    json_t *(*describe)(const vf_option *option, const void *value);
    /* For values that own memory. */
    void (*release)(void *value);
    /* For values made of known words. Gives NULL for the index after the last. */
    const char *(*word)(const vf_option *option, int index);
    bool is_list; /* of such words, joined by commas */
} vf_option_type;

/* What must be running for an option to mean anything. */
typedef struct vf_need vf_need;
struct vf_need {
    const char *what; /* completes "--option needs ..." */
    bool (*met)(const void *config, const void *argument);
    const vf_need *within; /* a wider need that comes first, or NULL */
    const void *argument;  /* for the test */
};

/* A table ends with a row that has no name. */
struct vf_option {
    const char *name; /* as typed, dashes included */
    /* NULL for a flag. Shells complete DIR with folders, and FILE or any other path but a NAME with
     * files. */
    const char *metavar;
    const vf_option_type *type;
    size_t offset; /* of the value in the configuration */

    /* A default is text that goes through the parser, so that the help cannot misstate it. Where
     * the program works it out instead, the value stays zero and default_rule says how. */
    const char *default_text, *default_rule;
    double min, max;
    const char *const *choices; /* ends with NULL */

    const vf_need *needs;
    const char *alias;    /* another name, for a program that has its own parser */
    const char *excludes; /* an option that cannot be given with this one */

    const char *group; /* the heading in the full help, or NULL for that of the row before */
    const char *help;
    bool common; /* shown in the short help */

    bool affects_results; /* so it is recorded with them */
};

static inline void *vf_option_value(const vf_option *option, void *config)
{
    return (char *)config + option->offset;
}

/* Whether the value must follow an =, as a metavar that starts with one says. Only a program that
 * has its own parser can ask for that. */
static inline bool vf_option_is_joined(const vf_option *option)
{
    return option->metavar && *option->metavar == '=';
}

/* The widest of the option's needs that is not met, or NULL if the option applies. */
const vf_need *vf_option_unmet(const vf_option *option, const void *config);

/* An option's name without the leading dashes, and with _ for -. */
typedef struct {
    char text[64];
} vf_option_key;

vf_option_key vf_option_key_of(const vf_option *option);

/* A new JSON object of the options that apply and affect results, by their keys. NULL if memory
 * runs out. */
json_t *vf_options_describe(const vf_option *options, const void *config);

/* Frees what the values own. */
void vf_options_release(const vf_option *options, void *config);

#endif

/* The types of value that any program's options may have, each beside the C type that it fills.
 * Numbers lie within the option's min and max, and a zero counts as not in use. */
#ifndef VF_CORE_OPTIONS_TYPES_H
#define VF_CORE_OPTIONS_TYPES_H

#include "core/options/option.h"

/* An integer for which zero is a value like any other. */
typedef struct {
    bool is_given;
    int level;
} vf_cutoff;

extern const vf_option_type vf_flag_type;    /* bool */
extern const vf_option_type vf_path_type;    /* const char *, not empty */
extern const vf_option_type vf_integer_type; /* int */
extern const vf_option_type vf_cutoff_type;  /* vf_cutoff */
extern const vf_option_type vf_number_type;  /* double */
extern const vf_option_type vf_level_type;   /* the same, but zero is a value like any other */
extern const vf_option_type vf_rate_type;    /* double, from a number or N/D */
extern const vf_option_type vf_time_type;    /* double, from seconds or [HH:]MM:SS[.ms] */
extern const vf_option_type vf_choice_type;  /* an enum: the position among the choices */
extern const vf_option_type vf_set_type;     /* unsigned: a bit for each choice of a list */

typedef struct {
    char text[200];
} vf_choices_text;

/* The option's choices as "a, b or c", or with "and" for a list. */
vf_choices_text vf_list_choices(const vf_option *option);

#endif

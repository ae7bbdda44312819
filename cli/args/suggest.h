/* What a mistyped option was meant to be. */
#ifndef VF_CLI_ARGS_SUGGEST_H
#define VF_CLI_ARGS_SUGGEST_H

#include "core/options/option.h"

/* The option that the first length bytes of typed misspell or abbreviate, or NULL if none is near
 * enough. */
const vf_option *vf_suggest(const vf_option *options, const char *typed, size_t length);

#endif

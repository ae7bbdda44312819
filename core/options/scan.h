/* Pieces from which the parsers of values are built. Each moves *text past what it reads, or
 * returns false. */
#ifndef VF_CORE_OPTIONS_SCAN_H
#define VF_CORE_OPTIONS_SCAN_H

#include "core/options/option.h"

bool vf_scan_mark(const char **text, char mark);
/* Decimal digits, with no sign. */
bool vf_scan_integer(const char **text, double min, double max, int *value);
/* A decimal number. */
bool vf_scan_number(const char **text, double min, double max, double *value);

/* Fails with "--option: expected <format>, got '<text>'". */
vf_status vf_expected(const vf_option *option, const char *text, vf_error *err, const char *format,
                      ...) __attribute__((format(printf, 4, 5), warn_unused_result));

#endif

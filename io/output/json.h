/* What vflow.json and the records have in common: numbers, names, and how a job ended. */
#ifndef VF_IO_OUTPUT_JSON_H
#define VF_IO_OUTPUT_JSON_H

#include "io/output/job.h"

/* The digits with which both write numbers. */
#define VF_JSON_DIGITS JSON_REAL_PRECISION(15)

/* To the nearest of so many parts of 1, and never -0. */
double vf_rounded(double value, double parts);

/* Whether the object, which may be NULL, has this text under the key. */
bool vf_json_has(const json_t *object, const char *key, const char *text);

/* Sets a member to a file's name. Names that are not UTF-8 may look alike once they are text, so
 * they also go in as bytes, under KEY_base64. Returns 0, or -1 without memory. */
int vf_json_set_name(json_t *object, const char *key, const char *name);
/* The bytes of such a name, to be freed; NULL if there is none. */
char *vf_json_get_name(const json_t *object, const char *key);

const char *vf_job_status_name(vf_job_status status);
/* Whether a job that ended so has used all of its input that can be used. */
bool vf_job_is_finished(vf_job_status status);
/* The same, of a status that has been written under this key. */
bool vf_json_is_finished(const json_t *object, const char *key);

/* Sets "error" and "csv_crc32" where the outcome has them. Returns 0, or -1 without memory. */
int vf_json_set_details(json_t *object, const vf_job_outcome *outcome);

#endif

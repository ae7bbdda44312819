/* JSON helpers that vflow.json and the records share. */
#ifndef VF_IO_STORE_JSON_H
#define VF_IO_STORE_JSON_H

#include <jansson.h>
#include <stdbool.h>

/* The digits with which both write numbers. */
#define VF_JSON_DIGITS JSON_REAL_PRECISION(15)

/* Rounds to a multiple of 1 / parts, and never to -0. */
double vf_rounded(double value, double parts);

/* To six decimals. Fifteen digits print that exactly for 31 years of video. */
static inline double vf_as_written(double value)
{
    return vf_rounded(value, 1e6);
}

/* Returns the value or, if building it has failed, frees it and returns NULL. */
json_t *vf_json_unless(int failed, json_t *value);

/* These take NULL for the object or array. */
bool vf_json_has(const json_t *object, const char *key, const char *text);
bool vf_json_lists(const json_t *array, const char *text);
/* "" and 0 where there is none. */
const char *vf_json_string(const json_t *object, const char *key);
json_int_t vf_json_integer(const json_t *object, const char *key);

/* Copies those members that `from` has. Spaces separate the keys. Returns 0, or -1 without memory.
 */
int vf_json_copy(json_t *to, const json_t *from, const char *keys);

/* Sets a member to a file's name. Names that are not UTF-8 may look alike once they are text, so
 * they also go in as bytes, under KEY_base64. Returns 0, or -1 without memory. */
int vf_json_set_name(json_t *object, const char *key, const char *name);
/* The bytes of such a name, to be freed; NULL if there is none. */
char *vf_json_get_name(const json_t *object, const char *key);

#endif

/* Names and messages are raw bytes, and may hold passwords. These make them fit for output. */
#ifndef VF_IO_TEXT_H
#define VF_IO_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "io/secrets.h"

bool vf_is_utf8(const char *raw);

/* The next two hide secrets, and give valid UTF-8, with U+FFFD for what is not. */

/* A new JSON string, or NULL without memory. */
json_t *vf_json_text(const char *raw);

/* Writes one quoted CSV cell. An apostrophe goes before text that a spreadsheet would take for a
 * formula. Returns false if it fails. */
bool vf_csv_text(FILE *out, const char *raw);

/* The text of such a cell, once it is unquoted: what follows that apostrophe. */
const char *vf_text_of_cell(const char *cell);

/* Whether a character is a bidirectional embedding, override or isolate, or ends one. */
bool vf_reorders_text(int32_t code);

/* A copy of UTF-8 text for a terminal, with \uNNNN for those characters and for each control code
 * but the line break. JSON means the same after that. To be freed; NULL without memory. */
char *vf_escape_controls(const char *text);

/* Closes a stream from open_memstream(), and gives its text if that is whole. */
char *vf_close_memstream(FILE *out, char **text, bool whole);

#endif

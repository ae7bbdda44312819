/* Files in a test's own folder. What these functions return lasts until the test ends, and what
 * they cannot do fails the test. */
#ifndef VF_TEST_SUPPORT_FILES_H
#define VF_TEST_SUPPORT_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A NUL follows the data, so that text is a string. */
typedef struct {
    char *data;
    size_t size;
} bytes;

void enter_scratch(void);
void leave_scratch(void);

/* Takes over memory from malloc(). */
void *keep(void *memory);
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
int count_lines(const char *text);

/* Reads to the end, and closes the descriptor. */
bytes read_all(int descriptor);
bytes read_file(const char *path);
void write_bytes(const char *path, const void *data, size_t size);
void write_text(const char *path, const char *text);
void append_file(const char *path, const char *other);
bool exists(const char *path);
bool same_bytes(bytes a, bytes b);
bool same_files(const char *a, const char *b);

/* The names in a folder, hidden ones too, in order and with a space between them. */
const char *listing(const char *folder);

#endif

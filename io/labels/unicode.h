/* Names that look the same may differ in bytes: macOS stores an accent apart from its letter. */
#ifndef VF_IO_LABELS_UNICODE_H
#define VF_IO_LABELS_UNICODE_H

/* These give a string to free, or NULL without memory. What is not UTF-8, or is longer than a path,
 * is copied as it is. */

char *vf_composed(const char *name);   /* NFC */
char *vf_decomposed(const char *name); /* NFD */
/* Composed, and the same for either case, for full-width letters and for no-break spaces. */
char *vf_case_folded(const char *name);

#endif

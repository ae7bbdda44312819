/* Finds the files to score against. */
#ifndef VF_TEST_QUALITY_MATCHES_H
#define VF_TEST_QUALITY_MATCHES_H

#include <glob.h>

/* Ends the program if there are none. The caller frees them with globfree(). */
glob_t matches(const char *folder, const char *pattern);

#endif

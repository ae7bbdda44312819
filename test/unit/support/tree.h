/* Makes trees of files, and puts listings into words. What cannot be done fails the test. */
#ifndef VF_TEST_UNIT_SUPPORT_TREE_H
#define VF_TEST_UNIT_SUPPORT_TREE_H

#include "io/listing/listing.h"
#include "test/support/files.h"
#include "test/support/suite.h"

/* Empty files and their parents, from paths with spaces between them. "a>b" is a link to b. */
void make_tree(const char *paths);

/* The request with these names, which have spaces between them. */
vf_listing_request with_names(vf_listing_request request, const char *names);

/* "name=folder" for each job, with spaces between them. Several inputs are "name[a,b]", and an
 * error follows as "!error". A listing that fails gives "usage: message" or "input: message". */
const char *jobs_for(vf_listing_request request, const char *names);
const char *jobs_of(const char *names);

#define assert_jobs(names, expected) ck_assert_str_eq(jobs_of(names), expected)

#endif

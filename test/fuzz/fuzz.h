/* What the fuzz targets share. */
#ifndef VF_TEST_FUZZ_FUZZ_H
#define VF_TEST_FUZZ_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "core/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What a target calls its input. */
#define FUZZ_NAME "input"

/* A refusal blames the input, by name. */
static inline void assert_refusal(vf_status status, const vf_error *err)
{
    assert(status == VF_ERR_INPUT);
    assert(strncmp(err->message, FUZZ_NAME ":", strlen(FUZZ_NAME ":")) == 0);
}

#endif

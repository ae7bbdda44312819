#include "io/labels/unicode.h"

#include <limits.h>
#include <string.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

/* ICU's calls do nothing once `code` has failed, as it does for bytes that are not UTF-8 and for
 * text that is longer than any path. */
static char *normalised(const char *name, const char *form, UNormalization2Mode mode)
{
    UErrorCode code = U_ZERO_ERROR;
    UChar given[PATH_MAX], normal[PATH_MAX];
    char result[PATH_MAX];
    int32_t length = 0;
    u_strFromUTF8(given, PATH_MAX, &length, name, -1, &code);
    length = unorm2_normalize(unorm2_getInstance(NULL, form, mode, &code), given, length, normal,
                              PATH_MAX, &code);
    u_strToUTF8(result, PATH_MAX, &length, normal, length, &code);
    return U_SUCCESS(code) ? strndup(result, (size_t)length) : strdup(name);
}

char *vf_composed(const char *name)
{
    return normalised(name, "nfc", UNORM2_COMPOSE);
}

char *vf_decomposed(const char *name)
{
    return normalised(name, "nfc", UNORM2_DECOMPOSE);
}

char *vf_case_folded(const char *name)
{
    return normalised(name, "nfkc_cf", UNORM2_COMPOSE);
}

#include "io/labels/unicode.h"

#include <limits.h>
#include <string.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

/* ICU's calls do nothing once `code` has failed, as it does for bytes that are not UTF-8 and for
 * text that is longer than any path. */
static char *normalised(const char *name, UNormalization2Mode mode, bool folds)
{
    UErrorCode code = U_ZERO_ERROR;
    UChar given[PATH_MAX], folded[PATH_MAX], normal[PATH_MAX];
    char result[PATH_MAX];
    int32_t length = 0;
    u_strFromUTF8(given, PATH_MAX, &length, name, -1, &code);
    if (folds)
        length = u_strFoldCase(folded, PATH_MAX, given, length, U_FOLD_CASE_DEFAULT, &code);
    length = unorm2_normalize(unorm2_getInstance(NULL, "nfc", mode, &code), folds ? folded : given,
                              length, normal, PATH_MAX, &code);
    u_strToUTF8(result, PATH_MAX, &length, normal, length, &code);
    return U_SUCCESS(code) ? strndup(result, (size_t)length) : strdup(name);
}

char *vf_composed(const char *name)
{
    return normalised(name, UNORM2_COMPOSE, false);
}

char *vf_decomposed(const char *name)
{
    return normalised(name, UNORM2_DECOMPOSE, false);
}

char *vf_case_folded(const char *name)
{
    return normalised(name, UNORM2_COMPOSE, true);
}

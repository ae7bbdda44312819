#include "io/labels/unicode.h"

#include <string.h>
#include <unicase.h>
#include <uninorm.h>
#include <unistr.h>

static char *normalised(const char *name, uninorm_t form, bool folds)
{
    const uint8_t *bytes = (const uint8_t *)name;
    size_t size = strlen(name) + 1;
    if (u8_check(bytes, size))
        return strdup(name);
    return (char *)(folds ? u8_casefold(bytes, size, NULL, form, NULL, &size)
                          : u8_normalize(form, bytes, size, NULL, &size));
}

char *vf_composed(const char *name)
{
    return normalised(name, UNINORM_NFC, false);
}

char *vf_decomposed(const char *name)
{
    return normalised(name, UNINORM_NFD, false);
}

char *vf_case_folded(const char *name)
{
    return normalised(name, UNINORM_NFC, true);
}

/* Stands in the GPU kit for ICU's 30 MB of locales and code pages. The Unicode encodings, which are
 * all that vflow converts, need none of them. */
#include <unicode/utypes.h>

const _Alignas(16) char U_ICUDATA_ENTRY_POINT[64] = { 0 };

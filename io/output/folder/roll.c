#include "io/output/folder/roll.h"

#include <stdlib.h>
#include <string.h>

vf_status vf_roll_add(vf_roll *roll, int64_t number, vf_error *err)
{
    const size_t byte = (size_t)(number / 8);
    if (byte >= roll->bytes) {
        const size_t bytes = 2 * byte + 64;
        uint8_t *bits = realloc(roll->bits, bytes);
        if (!bits)
            return vf_fail_memory(err);
        memset(bits + roll->bytes, 0, bytes - roll->bytes);
        roll->bits = bits;
        roll->bytes = bytes;
    }
    roll->bits[byte] |= (uint8_t)(1 << number % 8);
    roll->span = vf_numbers_join(roll->count++ ? roll->span : VF_NO_NUMBERS,
                                 (vf_numbers){ number, number, 1 });
    return VF_OK;
}

vf_status vf_roll_describe(const vf_roll *roll, vf_series *series, vf_error *err)
{
    series->numbers = roll->count ? roll->span : VF_NO_NUMBERS;
    const int64_t steps = vf_numbers_count(series->numbers);
    if (steps == roll->count)
        return VF_OK;
    series->marks = calloc((size_t)steps + 1, 1);
    if (!series->marks)
        return vf_fail_memory(err);
    for (int64_t i = 0; i < steps; i++) {
        const int64_t number = roll->span.first + i * roll->span.every;
        series->marks[i] = roll->bits[number / 8] >> number % 8 & 1 ? '1' : '0';
    }
    return VF_OK;
}

void vf_roll_free(vf_roll *roll)
{
    free(roll->bits);
}

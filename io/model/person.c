#include <string.h>

#include "io/model/model.h"

__asm__(".pushsection .rodata\n"
        "vf_person_text:\n"
        ".incbin \"io/model/person.yml\"\n"
        ".byte 0\n"
        ".popsection");
extern const char vf_person_text[] __attribute__((visibility("hidden")));

vf_status vf_model_person(vf_model *model, vf_error *err)
{
    return vf_model_parse("the built-in model", vf_person_text, strlen(vf_person_text), model, err);
}

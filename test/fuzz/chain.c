/* Whatever is accepted as a chain must be safe to apply, and read back from its own text. */
/* Links: core/analyses/tensor/activations.c core/analyses/tensor/chain.c */
/* Links: core/analyses/tensor/chain_text.c */
/* Links: core/spelling.c core/status.c */
#include <stdlib.h>

#include "core/analyses/tensor/chain.h"
#include "test/fuzz/fuzz.h"

static void assert_intact(const vf_chain *chain)
{
    const int variants = vf_chain_variants(chain);
    assert(chain->count > 0 && variants > 0 && variants <= VF_MAX_VARIANTS);
    vf_chain_apply(chain, variants - 1, -0.75F);

    vf_chain again;
    char *text = vf_chain_text(chain);
    const vf_status status = vf_chain_parse(text, &again, &(vf_error){ 0 });
    assert(status == VF_OK && memcmp(chain->links, again.links, sizeof again.links) == 0);
    for (int i = 0; i < VF_MAX_CHAIN_PARAMETERS; i++)
        assert(chain->parameters[i] == again.parameters[i]);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    vf_chain chain;
    vf_error err = { 0 };
    const vf_status status = vf_chain_parse(text, &chain, &err);
    if (status == VF_OK)
        assert_intact(&chain);
    else
        assert(status == VF_ERR_USAGE && *err.message);
    free(text);
    return 0;
}

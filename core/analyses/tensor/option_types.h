/* The types of the options that describe a tensor's values. */
#ifndef VF_CORE_ANALYSES_TENSOR_OPTION_TYPES_H
#define VF_CORE_ANALYSES_TENSOR_OPTION_TYPES_H

#include "core/options/option.h"

extern const vf_option_type vf_chain_type;    /* vf_chain */
extern const vf_option_type vf_channels_type; /* double[3], from one number or three */

#endif

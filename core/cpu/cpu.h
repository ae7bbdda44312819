/* The CPU back end. Its stages have finished when they return. */
#ifndef VF_CORE_CPU_CPU_H
#define VF_CORE_CPU_CPU_H

#include "core/backend.h"
#include "core/pool.h"

/* Every instruction set gives the same bits. */
typedef enum { VF_ISA_BASELINE, VF_ISA_AVX2, VF_ISA_AVX512 } vf_isa;

/* The widest set that this processor runs. It runs the narrower ones too. */
vf_isa vf_cpu_best_isa(void);
const char *vf_cpu_isa_name(vf_isa isa);

/* The pool must outlast the back end, which is closed with its ops->close. */
vf_status vf_cpu_open(vf_pool *pool, vf_isa isa, vf_backend **be, vf_error *err);

#endif

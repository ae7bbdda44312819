# Sets GPU, the CUDA back end's objects, and GPU_LIBS, what they link with.

GPU_SOURCES := $(filter-out cuda/absent.c,$(call sources,cuda)) $(sort $(shell find cuda -name "*.cu"))

CUDA_ARCHS_ORIGIN := $(origin CUDA_ARCHS)

ifeq ($(CUDA),1)
KNOWN_ARCHS := $(shell $(NVCC) --list-gpu-code | tr -d sm_ | sort -n)
# T4, A100, H100, B200 and RTX 50, as far as this nvcc knows them. RTX 30 and 40 run the A100's code.
ALL_ARCHS := $(filter 75 80 90 100 120,$(KNOWN_ARCHS))
ARCHS_HERE := $(filter $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
                               tr -d . | awk '$$1 >= 75'),$(KNOWN_ARCHS))
# A host without a GPU may build for others, but a first demo on it should not wait for that.
ARCHS_BUILT := $(shell grep -so 'code=sm_[0-9]*' $(BUILD)/flags/cuda | tr -dc '0-9\n')
DEMO_ARCHS := $(if $(filter demo,$(MAKECMDGOALS)),$(or $(ARCHS_BUILT),$(firstword $(ALL_ARCHS))))
CUDA_ARCHS ?= $(or $(ARCHS_HERE),$(DEMO_ARCHS),all)
override CUDA_ARCHS := $(patsubst all,$(ALL_ARCHS),$(CUDA_ARCHS))
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
NVCCFLAGS ?= -O2

GPU := $(call objects,$(GPU_SOURCES))
GPU_LIBS := -L$(CUDA_HOME)/lib64 -lcudart_static -lstdc++ -ldl -lrt
$(GPU): VF_CPPFLAGS += -idirafter $(CUDA_HOME)/include

# Without --fmad=false the kernels would round differently from the CPU.
VF_NVCCFLAGS := -I. -std=c++17 --fmad=false --threads 0 -Xfatbin -compress-all $(NVCCFLAGS) \
    $(if $(WERROR),--Werror all-warnings $(addprefix -Xcompiler ,$(WARNINGS) -Wno-unknown-pragmas)) \
    $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=compute_$(lastword $(CUDA_ARCHS)),code=compute_$(lastword $(CUDA_ARCHS))
FLAGS_cuda := $(NVCC) $(CUDA_HOME) $(VF_NVCCFLAGS)
$(GPU): $(BUILD)/flags/cuda

$(BUILD)/obj/%.cu.o: %.cu
	$(call begin,NVCC,$<)
	$(NVCC) $(VF_NVCCFLAGS) -MMD -MP -c -o $@ $<
else
GPU := $(call objects,cuda/absent.c)
endif

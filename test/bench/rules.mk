# Speed: whole commands, kernels against a copy, and one or two cores against OpenCV.

has_opencv = $(shell $(1) -c 'import cv2' 2>/dev/null && echo $(1))
PYTHON ?= $(or $(call has_opencv,python3),$(call has_opencv,/usr/bin/python3))

KERNELS_OBJECT := $(call objects,test/bench/kernels.c)
KERNELS_PARTS := $(KERNELS_OBJECT) $(GPU) $(CORE) $(BUILD)/flags/link
$(KERNELS_OBJECT): VF_CPPFLAGS += -idirafter $(CUDA_HOME)/include
$(BUILD)/test/kernels: $(KERNELS_PARTS)
	$(LINK) $(GPU_LIBS)

NETWORK_PARTS := $(call objects,test/bench/network.c) $(FLOW_WEIGHTS) $(IO) $(GPU) $(CORE) \
                 $(BUILD)/flags/link
$(BUILD)/test/network: $(NETWORK_PARTS)
	$(LINK) $(GPU_LIBS)

KERNELS := $(if $(filter 1,$(CUDA)),$(if $(filter cpu,$(DEVICE)),,$(BUILD)/test/kernels))

.PHONY: bench
bench: $(BUILD)/vflow $(BUILD)/vflow-denseflow $(KERNELS)
	$(if $(BENCH),,$(error Set BENCH to the folder of clips that test/bench/make-clips fills))
	VFLOW=$< test/bench/commands '$(BENCH)'
	$(if $(KERNELS),echo; $(KERNELS); VFLOW=$< test/bench/profile '$(BENCH)')
	@echo
	set -e; python='$(PYTHON)'; \
	if [ -n "$$python" ]; then $$python test/bench/one_core.py $< '$(BENCH)'; echo; \
	    $$python test/bench/two_cores.py $< '$(BENCH)'; \
	else echo "No Python with OpenCV (python3-opencv): the comparisons with it are left out."; fi

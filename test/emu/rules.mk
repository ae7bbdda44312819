# Sets EMULATED_GPU: the CUDA back end's own sources, compiled for the CPU against this folder.

EMULATED_GPU := $(call objects,$(GPU_SOURCES:=.emu) $(addsuffix .emu,$(wildcard test/emu/*.cpp)))
EMULATED_CPPFLAGS := -Itest/emu
# The hints for unrolling are meant for nvcc, and the per-pixel headers count with enums as C does.
EMULATED_WARNINGS := -Wno-unknown-pragmas -Wno-enum-float-conversion
# With GCC's default model, -fsanitize=null takes an extern thread_local for a null pointer.
EMULATED_CXXFLAGS = -x c++ -std=c++17 -fno-strict-aliasing -ftls-model=local-exec \
                    $(filter-out -std=%,$(VF_CFLAGS)) $(EMULATED_WARNINGS)

$(EMULATED_GPU): $(BUILD)/flags/compile

$(BUILD)/obj/%.c.emu.o: %.c
	$(COMPILE) $(EMULATED_CPPFLAGS)

$(BUILD)/obj/%.emu.o: %
	$(call begin,CXX,$<)
	$(CXX) $(VF_CPPFLAGS) $(EMULATED_CPPFLAGS) $(EMULATED_CXXFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/test/vflow-emulated: $(VFLOW_CLI) $(COMMON_CLI) $(IO) $(EMULATED_GPU) $(CORE) \
                              $(BUILD)/flags/link
	$(LINK) -lstdc++

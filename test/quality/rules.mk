# Accuracy against ground truth.

FLOW_READERS := $(addprefix io/formats/,flow_file.c flow_layout.c flo.c kitti.c npy_read.c pfm.c png.c) \
                io/document.c io/file.c
QUALITY_PARTS := $(call objects,$(call sources,test/quality) test/support/scenes.c \
                                core/train/evaluate.c $(FLOW_READERS)) \
                 $(CORE) $(BUILD)/flags/link
$(BUILD)/test/quality: $(QUALITY_PARTS)
	$(LINK)

.PHONY: quality
quality: $(BUILD)/vflow $(BUILD)/test/quality
	$(if $(DATA),,$(error Set DATA to the folder that holds flow/, tvl1/, people/, change/, footage/ and models/: see docs/development.md))
	VFLOW=$< VFLOW_DEVICE=$(DEVICE) $(BUILD)/test/quality '$(DATA)' $(ROWS)

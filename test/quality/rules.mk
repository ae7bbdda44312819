# Accuracy against ground truth.

QUALITY_PARTS := $(call objects,$(call sources,test/quality) core/train/evaluate.c) $(CORE) \
                 $(BUILD)/flags/link
$(BUILD)/test/quality: $(QUALITY_PARTS)
	$(LINK)

.PHONY: quality
quality: $(BUILD)/vflow $(BUILD)/test/quality
	$(if $(DATA),,$(error Set DATA to the folder that holds flow/, people/ and change/: see docs/development.md))
	VFLOW=$< VFLOW_DEVICE=$(DEVICE) $(BUILD)/test/quality '$(DATA)' $(ROWS)

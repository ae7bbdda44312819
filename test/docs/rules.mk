# The manual against the programs and the source tree.

PYTHON ?= /usr/bin/python3

.PHONY: docs-check
docs-check: all
	$(PYTHON) test/docs/links.py README.md docs/*.md
	test/docs/make-inputs $(BUILD)/docs/inputs
	$(PYTHON) test/docs/commands.py $(BUILD) $(BUILD)/docs README.md \
	    $(patsubst %,docs/%.md,start flow videos detection motion counting report tensors batches recipes)

# Long runs, and the samples for clusters under the real tools.

PARTS ?= many kills live-kills watch long listing oversized full-disk parallel
SOAK := VFLOW=$(BUILD)/vflow WORK=$(BUILD)/soak

.PHONY: soak slurm-check
soak: $(BUILD)/vflow
	status=0; for part in $(PARTS); do $(SOAK) test/soak/$$part || status=1; done; exit $$status

slurm-check: $(BUILD)/vflow
	$(SOAK) test/soak/slurm

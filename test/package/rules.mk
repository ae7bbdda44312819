# Installing, as users do it.

.PHONY: ship-check debian-check
ship-check: pack-deb
	BUILD=$(BUILD) test/package/check

debian-check: dist
	WORK=$(BUILD)/debian-check test/package/bare-debian $(TARBALL).gz $(STEPS)

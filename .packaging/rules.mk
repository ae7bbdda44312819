# Installing, the source tarball and the Debian package.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASHCOMPDIR ?= $(DATADIR)/bash-completion/completions
ZSHCOMPDIR ?= $(DATADIR)/zsh/site-functions
FISHCOMPDIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

VERSION := $(shell sed -n 's/.*define VF_VERSION "\(.*\)"/\1/p' cli/program.h)

# Where the files of the program in the shell's $name go.
installed_program = "$(DESTDIR)$(BINDIR)/$$name"
installed_bash = "$(DESTDIR)$(BASHCOMPDIR)/$$name"
installed_zsh = "$(DESTDIR)$(ZSHCOMPDIR)/_$$name"
installed_fish = "$(DESTDIR)$(FISHCOMPDIR)/$$name.fish"
SHELLS := bash zsh fish

# A man page's extension is its section.
MANUALS := $(notdir $(wildcard man/*.[1-9]))
installed_manual = "$(DESTDIR)$(MANDIR)/man$${page\#\#*.}/$$page"

.PHONY: install uninstall dist deb

# sudo drops the environment, and often nvcc from the path. With the last build's settings, this
# make has nothing to do unless the sources have changed.
RECALL := if [ -f $(BUILD)/flags/settings ]; then . $(BUILD)/flags/settings; fi
install:
	$(RECALL); $(MAKE) all
	set -e; $(RECALL); for name in $(PROGRAMS); do \
	    $(INSTALL) -D -m 755 $(BUILD)/$$name $(installed_program); \
	    $(foreach shell,$(SHELLS),script=$$($(BUILD)/completions $(shell) $$name); \
	        printf '%s\n' "$$script" | $(INSTALL) -D -m 644 /dev/stdin $(installed_$(shell));) \
	done
	set -e; for page in $(MANUALS); do $(INSTALL) -D -m 644 man/$$page $(installed_manual); done
	echo "Installed $(PROGRAMS) in $(DESTDIR)$(BINDIR)."

uninstall:
	set -e; for name in $(PROGRAMS); do \
	    rm -f $(foreach kind,program $(SHELLS),$(installed_$(kind))); \
	done
	set -e; for page in $(MANUALS); do rm -f $(installed_manual); done

TARBALL := $(BUILD)/vflow-$(VERSION).tar
dist:
	mkdir -p $(BUILD)
	git -c tar.umask=022 archive --prefix=vflow-$(VERSION)/ -o $(TARBALL) HEAD
	gzip -9nf $(TARBALL)
	git diff --quiet HEAD || echo "Changes since the last commit are left out." >&2
	echo "Wrote $(TARBALL).gz."

# The copyright file credits the default font, so no other may be built in.
deb:
	$(if $(shell command -v dpkg-buildflags),,$(error make deb needs the package dpkg-dev))
	eval "$$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --export=sh)"; \
	    $(MAKE) BUILD=$(BUILD)/deb FONT=$(DEJAVU) \
	    $(if $(filter undefined,$(CUDA_ARCHS_ORIGIN)),CUDA_ARCHS=all) pack-deb

# Packs a build with whatever flags.
DEB_TREE := $(BUILD)/debian/vflow
.PHONY: pack-deb
pack-deb: all
	rm -rf $(BUILD)/debian
	umask 022; $(MAKE) install DESTDIR=$(DEB_TREE) PREFIX=/usr \
	    ZSHCOMPDIR=/usr/share/zsh/vendor-completions >/dev/null
	.packaging/pack-deb $(BUILD) $(VERSION)

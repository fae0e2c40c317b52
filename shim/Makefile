# SPDX-License-Identifier: GPL-2.0
# libkcma, the kcma command and the examples. Everything is built into O.
# "install" honours DESTDIR, PREFIX and the directories below.

O ?= ../build/shim
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
EXAMPLEDIR ?= $(PREFIX)/share/doc/libkcma/examples
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
UNITDIR ?= $(PREFIX)/lib/systemd/system
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

VERSION := $(shell sed -n 's/.* KCMA_VERSION "\(.*\)"/\1/p' ../include/kcma/version.h)
SONAME := libkcma.so.1
SHARED := libkcma.so.$(VERSION)

CFLAGS ?= -O2 -g
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -I. -I../include/uapi -I../include -fPIC \
	     -Wall -Wextra -Wno-unused-parameter $(CPPFLAGS) $(CFLAGS)
LIBS := -Wl,--as-needed -lrdmacm -libverbs

HEADERS := libkcma.h ../include/uapi/kcma.h ../include/uapi/kcma_netlink.h
objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $1))
LIB_OBJS := $(call objects,lib/*.c)

.PHONY: all install uninstall
.SECONDARY:
all: $(addprefix $(O)/,libkcma.a libkcma.so kcma $(addprefix kcma-example-,client server epoll))

$(O)/obj/%.o: %.c $(HEADERS) $(wildcard */*.h) ../cma/lib/state.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -c -o $@ $<

$(O)/libkcma.a: $(LIB_OBJS)
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/libkcma.so: $(LIB_OBJS) lib/libkcma.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=lib/libkcma.map \
		-o $(O)/$(SHARED) $(LIB_OBJS) $(LIBS)
	ln -sf $(SHARED) $(O)/$(SONAME)
	ln -sf $(SONAME) $@

# The programs take the static library, so that they run from the build directory.
$(O)/kcma: $(call objects,cmd/*.c) $(O)/libkcma.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -ljson-c -lmnl

$(O)/kcma-example-%: $(O)/obj/examples/%.o $(O)/obj/examples/connection.o $(O)/libkcma.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

install: all
	install -D -t $(DESTDIR)$(BINDIR) $(O)/kcma
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man8 man/kcma.8
	install -D -m 644 host/completion.bash $(DESTDIR)$(COMPLETIONDIR)/kcma
	install -d $(DESTDIR)$(UNITDIR)
	sed 's|@BINDIR@|$(BINDIR)|' host/kcma-monitor.service >$(DESTDIR)$(UNITDIR)/kcma-monitor.service
	install -D -m 644 -t $(DESTDIR)$(MANDIR)/man3 man/libkcma.3
	install -D -m 644 -t $(DESTDIR)$(EXAMPLEDIR) examples/*.[ch] examples/Makefile
	install -D -m 644 -t $(DESTDIR)$(EXAMPLEDIR)/kernel examples/kernel/*
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/kcma $(HEADERS)
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/kcma/kernel/kcma ../include/kcma/cm.h ../include/kcma/sdp.h
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/kcma/kernel/uapi ../include/uapi/kcma.h
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(O)/libkcma.a $(O)/$(SHARED)
	ln -sf $(SHARED) $(DESTDIR)$(LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libkcma.so
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	for pc in libkcma.pc kcma-kernel.pc; do \
		sed 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
			lib/$$pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/$$pc || exit; \
	done

uninstall:
	$(RM) $(DESTDIR)$(BINDIR)/kcma $(addprefix $(DESTDIR)$(MANDIR)/,man8/kcma.8 man3/libkcma.3)
	$(RM) $(DESTDIR)$(COMPLETIONDIR)/kcma $(DESTDIR)$(UNITDIR)/kcma-monitor.service
	$(RM) $(addprefix $(DESTDIR)$(EXAMPLEDIR)/,$(notdir $(wildcard examples/*.[ch])) Makefile)
	$(RM) -r $(DESTDIR)$(EXAMPLEDIR)/kernel
	$(RM) -r $(DESTDIR)$(INCLUDEDIR)/kcma
	$(RM) $(addprefix $(DESTDIR)$(LIBDIR)/,libkcma.a libkcma.so $(SONAME) $(SHARED) pkgconfig/libkcma.pc)
	$(RM) $(DESTDIR)$(LIBDIR)/pkgconfig/kcma-kernel.pc

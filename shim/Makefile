# SPDX-License-Identifier: GPL-2.0
# libkcma. Everything is built into O; "install" honours DESTDIR, PREFIX and the directories below.

O ?= ../build/shim
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

VERSION := 1.0.0
SONAME := libkcma.so.1
SHARED := libkcma.so.$(VERSION)

CFLAGS ?= -O2 -g
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -fPIC -I. -I../include/uapi $(CPPFLAGS) $(CFLAGS)

HEADERS := libkcma.h $(wildcard ../include/uapi/kcma.h)
LIB_OBJS := $(patsubst %.c,$(O)/obj/%.o,$(wildcard lib/*.c))

.PHONY: all install uninstall
all: $(O)/libkcma.a $(O)/libkcma.so

$(O)/obj/%.o: %.c $(HEADERS) $(wildcard */*.h)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -c -o $@ $<

$(O)/libkcma.a: $(LIB_OBJS)
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/libkcma.so: $(LIB_OBJS) lib/libkcma.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--version-script=lib/libkcma.map \
		-o $(O)/$(SHARED) $(LIB_OBJS)
	ln -sf $(SHARED) $(O)/$(SONAME)
	ln -sf $(SONAME) $@

install: all
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/kcma $(HEADERS)
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(O)/libkcma.a $(O)/$(SHARED)
	ln -sf $(SHARED) $(DESTDIR)$(LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libkcma.so
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		lib/libkcma.pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/libkcma.pc

uninstall:
	$(RM) -r $(DESTDIR)$(INCLUDEDIR)/kcma
	$(RM) $(addprefix $(DESTDIR)$(LIBDIR)/,libkcma.a libkcma.so $(SONAME) $(SHARED) pkgconfig/libkcma.pc)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Run make in a copy of this directory. It needs an installed libkcma.

CFLAGS ?= -O2 -Wall
CPPFLAGS += $(shell pkg-config --cflags libkcma)
LDLIBS += $(shell pkg-config --libs libkcma)

PROGRAMS := client server epoll

all: $(PROGRAMS)
$(PROGRAMS): %: %.o connection.o
$(PROGRAMS:=.o) connection.o: example.h

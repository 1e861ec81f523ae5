# `make` builds build/firmware.elf, and `make test` runs its self-test under QEMU.
# make does not notice a change of variable, so add -B: make -B CC=clang-22 OPT="-Oz -flto"
CC = clang
OPT = -Os

TARGET = --target=thumbv7m-none-eabi -mcpu=cortex-m3
CFLAGS = $(TARGET) $(OPT) -std=c11 -Wall -Wextra -ffreestanding -ffunction-sections -fdata-sections
LDFLAGS = $(TARGET) $(OPT) -nostdlib -fuse-ld=lld -Wl,--gc-sections -T firmware.ld
QEMU = qemu-system-arm -M mps2-an385 -display none -monitor none -serial none -semihosting

OBJECTS = build/startup.o build/mem.o build/main.o build/command.o build/logger.o
LIBRARY_OBJECTS = build/crc.o build/filter.o

build/firmware.elf: $(OBJECTS) build/libsignal.a firmware.ld
	$(CC) $(LDFLAGS) $(OBJECTS) build/libsignal.a -o $@

build/libsignal.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

build/%.o: %.c $(wildcard *.h)
	@mkdir -p build
	$(CC) $(CFLAGS) -c $< -o $@

# Calls of these functions appear in code generation, after -flto has dropped them as unused.
build/mem.o: override CFLAGS += -fno-lto

test: build/firmware.elf
	timeout 10 $(QEMU) -kernel $<

clean:
	rm -rf build

.PHONY: test clean

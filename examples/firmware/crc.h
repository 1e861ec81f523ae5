// Checksums, computed bit by bit: a table would take more flash than the code.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The CRC of Ethernet and zlib. Start from 0, and pass the result back to add more data.
uint32_t crc32(uint32_t crc, const void *data, size_t size);

// The CRC that many I2C sensors append to a reading: polynomial 0x31, starting from 0xFF.
uint8_t crc8(const void *data, size_t size);

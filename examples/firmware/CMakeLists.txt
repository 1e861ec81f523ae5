# The same build as the Makefile's:
#   cmake -B build -G Ninja --toolchain cortex-m3.cmake
#   cmake --build build
#   ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(firmware C)

if(NOT CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "Configure a new build folder with --toolchain cortex-m3.cmake")
endif()

set(OPT -Os CACHE STRING "Flags of optimisation, such as -Oz -flto")
separate_arguments(opt_flags UNIX_COMMAND "${OPT}")
add_compile_options(${opt_flags} -std=c11 -Wall -Wextra -ffunction-sections -fdata-sections)

add_library(signal STATIC crc.c filter.c)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/firmware.ld)
add_executable(firmware startup.c mem.c main.c command.c logger.c)
set_target_properties(firmware PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
target_link_libraries(firmware PRIVATE signal)
target_link_options(firmware PRIVATE ${opt_flags} -Wl,--gc-sections -T ${script})

# Calls of these functions appear in code generation, after -flto has dropped them as unused.
set_source_files_properties(mem.c PROPERTIES COMPILE_OPTIONS -fno-lto)

enable_testing()
add_test(NAME self-test
  COMMAND qemu-system-arm -M mps2-an385 -display none -monitor none -serial none -semihosting
          -kernel $<TARGET_FILE:firmware>)
set_tests_properties(self-test PROPERTIES TIMEOUT 10)

// Counts what kernels do, for CUDA_EMULATOR_TRAFFIC_LOG. Programs are then compiled as for a
// sanitiser, which makes them call one of the functions below before each access.

#include <fstream>

#include "driver.h"

using namespace emulator;

Traffic emulator::traffic;

static void count(const void *address, size_t bytes) {
    if (is_allocated(address)) traffic.bytes += bytes;
}

#define SIZED(bytes) \
    void __asan_load##bytes##_noabort(const void *address) { count(address, bytes); } \
    void __asan_store##bytes##_noabort(const void *address) { count(address, bytes); }

extern "C" {
SIZED(1) SIZED(2) SIZED(4) SIZED(8) SIZED(16)
void __asan_loadN_noabort(const void *address, size_t bytes) { count(address, bytes); }
void __asan_storeN_noabort(const void *address, size_t bytes) { count(address, bytes); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char *) {}
void __asan_after_dynamic_init() {}
}

void emulator::log_traffic(const char *kernel, size_t blocks) {
    if (const char *path = getenv("CUDA_EMULATOR_TRAFFIC_LOG"))
        std::ofstream(path, std::ios::app) << kernel << ' ' << blocks << ' ' << traffic.bytes << ' ' << traffic.barriers << '\n';
    traffic = {};
}

// What NVIDIA's manuals say of the driver API and of kernels, with none of hetero. It must pass on a
// card as it does on the emulator. With an argument, it also checks where the emulator is strict.

#include <cuda.h>
#include <nvrtc.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <thread>
#include <vector>

static int failures;
#define CHECK(condition) ((condition) || (failures++, printf("line %d: not %s\n", __LINE__, #condition)))
#define GIVES(call, code) CHECK((call) == CUDA_ERROR_##code)
#define WORKS(call) CHECK((call) == 0)

const char *const SOURCE = R"(
extern "C" __global__ void warps(unsigned *to) {
    __shared__ unsigned turned[64];
    unsigned own = threadIdx.x + 8 * threadIdx.y, *row = to + 10 * own;
    turned[63 - own] = own;
    row[0] = __syncthreads_count(own % 4 == 0);
    row[1] = turned[own];
    row[2] = __shfl_sync(~0U, own, 19, 16);
    row[3] = __shfl_up_sync(~0U, own, 2, 8);
    row[4] = __shfl_down_sync(~0U, own, 2, 8);
    row[5] = __shfl_xor_sync(~0U, own, 5);
    row[6] = __match_any_sync(~0U, own / 3);
    if (own % 2) row[7] = __ballot_sync(0xaaaaaaaa, own % 32 < 8);
    if (own % 32 >= 16) return;
    row[8] = __all_sync(0xffff, own % 32 < 16) + 2 * __any_sync(0xffff, own == 3);
    atomicInc(to + 9, 4), atomicMax(to + 19, own), atomicAdd(to + 29, 2);
}
extern "C" __global__ void __launch_bounds__(64) store(int *to, int value) { *to = value; }
)";

static CUmodule load(int architecture) {
    nvrtcProgram program;
    std::string target = "-arch=sm_" + std::to_string(architecture);
    const char *options[] = {target.c_str()};
    size_t bytes = 0;
    WORKS(nvrtcCreateProgram(&program, SOURCE, "test.cu", 0, nullptr, nullptr));
    WORKS(nvrtcCompileProgram(program, 1, options));
    WORKS(nvrtcGetCUBINSize(program, &bytes));
    std::vector<char> image(bytes);
    WORKS(nvrtcGetCUBIN(program, image.data()));
    CUmodule module = nullptr;
    CUresult loaded = cuModuleLoadData(&module, image.data());
    CHECK(loaded == CUDA_SUCCESS || loaded == CUDA_ERROR_NO_BINARY_FOR_GPU);
    return module;
}

static void check_warps(CUmodule module) {
    CUfunction warps;
    CUdeviceptr memory;
    unsigned rows[64][10] = {};
    void *arguments[] = {&memory};
    WORKS(cuModuleGetFunction(&warps, module, "warps"));
    WORKS(cuMemAlloc(&memory, sizeof rows));
    WORKS(cuMemcpyHtoD(memory, rows, sizeof rows));
    WORKS(cuLaunchKernel(warps, 1, 1, 1, 8, 8, 1, 0, nullptr, arguments, nullptr));
    WORKS(cuMemcpyDtoH(rows, memory, sizeof rows));
    using Row = std::vector<unsigned>;
    CHECK(Row(rows[1], rows[1] + 9) == (Row{16, 62, 3, 1, 3, 4, 0b111, 0xaa, 3}));
    CHECK(Row(rows[47], rows[47] + 9) == (Row{16, 16, 35, 45, 47, 42, 0b111 << 13, 0xaa, 1}));
    CHECK(Row(rows[50], rows[50] + 9) == (Row{16, 13, 51, 48, 52, 55, 0b111 << 16, 0, 0}));
    CHECK((Row{rows[0][9], rows[1][9], rows[2][9]}) == (Row{32 % 5, 47, 64}));
}

int main(int words, char **) {
    bool is_emulated = words > 1;
    int count, major, minor, on_request;
    CUdevice card;
    CUcontext context;
    CUdeviceptr memory, start;
    size_t bytes;
    GIVES(cuDeviceGetCount(&count), NOT_INITIALIZED);
    WORKS(cuInit(0));
    WORKS(cuDeviceGetCount(&count));
    GIVES(cuDeviceGet(&card, count), INVALID_DEVICE);
    WORKS(cuDeviceGet(&card, 0));
    WORKS(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card));
    WORKS(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card));
    WORKS(cuDeviceGetAttribute(&on_request, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, card));

    // Retaining a context does not make it current, and neither does another thread.
    WORKS(cuDevicePrimaryCtxRetain(&context, card));
    GIVES(cuMemAlloc(&memory, 4), INVALID_CONTEXT);
    WORKS(cuCtxPushCurrent(context));
    std::thread([&] { GIVES(cuMemAlloc(&memory, 4), INVALID_CONTEXT); }).join();

    GIVES(cuMemAlloc(&memory, 0), INVALID_VALUE);
    GIVES(cuMemAlloc(&memory, 1UL << 42), OUT_OF_MEMORY);
    WORKS(cuMemAlloc(&memory, 100));
    WORKS(cuMemGetAddressRange(&start, &bytes, memory + 50));
    CHECK(start == memory && bytes == 100 && memory % 256 == 0);
    GIVES(cuMemFree(memory + 4), INVALID_VALUE);

    CUmodule module = load(10 * major + minor);
    CHECK(!load(major == 8 ? 90 : 80));
    check_warps(module);
    CUfunction store;
    CUstream stream;
    GIVES(cuModuleGetFunction(&store, module, "absent"), NOT_FOUND);
    WORKS(cuModuleGetFunction(&store, module, "store"));
    WORKS(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    int value = 1, found = 0;
    void *arguments[] = {&memory, &value};
    auto launch = [&](unsigned rows, unsigned threads, unsigned shared) {
        return cuLaunchKernel(store, 1, rows, 1, threads, 1, 1, shared, stream, arguments, nullptr);
    };
    GIVES(launch(0, 1, 0), INVALID_VALUE);
    GIVES(launch(65536, 1, 0), INVALID_VALUE);
    CHECK(launch(1, 65, 0));
    GIVES(launch(1, 1, (48 << 10) + 1), INVALID_VALUE);
    GIVES(cuFuncSetAttribute(store, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, on_request + 1), INVALID_VALUE);
    WORKS(cuFuncSetAttribute(store, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, on_request));

    // A launch copies its arguments, and the default stream waits for the others.
    WORKS(launch(1, 64, on_request));
    value = 2;
    WORKS(cuMemcpyDtoH(&found, memory, 4));
    CHECK(found == 1);

    // A stream waits for an event as it was recorded then, even if that is destroyed meanwhile.
    CUstream other;
    CUevent before, after, untimed;
    float milliseconds = -1;
    int later = 0;
    WORKS(cuStreamCreate(&other, CU_STREAM_DEFAULT));
    WORKS(cuEventCreate(&before, CU_EVENT_DEFAULT));
    WORKS(cuEventCreate(&after, CU_EVENT_DEFAULT));
    WORKS(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    WORKS(cuEventQuery(untimed));
    WORKS(cuEventRecord(before, stream));
    value = 3;
    WORKS(launch(1, 1, 0));
    value = 2;
    WORKS(cuEventRecord(after, stream));
    WORKS(cuEventRecord(untimed, stream));
    WORKS(cuStreamWaitEvent(other, untimed, 0));
    GIVES(cuEventElapsedTime(&milliseconds, before, untimed), INVALID_HANDLE);
    WORKS(cuEventDestroy(untimed));
    WORKS(cuMemcpyDtoHAsync(&later, memory, 4, other));
    WORKS(cuStreamSynchronize(other));
    WORKS(cuEventQuery(after));
    WORKS(cuEventElapsedTime(&milliseconds, before, after));
    CHECK(later == 3 && milliseconds >= 0);

    if (is_emulated) {
        WORKS(launch(1, 1, 0));
        WORKS(cuMemcpyDtoHAsync(&found, memory, 4, stream));
        CHECK(found == 1);
        WORKS(cuStreamSynchronize(stream));
        CHECK(found == 2);
        int status;
        if (!fork()) _exit(*(volatile int *)memory);
        CHECK(wait(&status) && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    }

    // A fault shows later, and then for good. The emulator finds one just past an allocation.
    memory = is_emulated ? memory + 256 : 0;
    WORKS(launch(1, 1, 0));
    GIVES(cuStreamSynchronize(stream), ILLEGAL_ADDRESS);
    GIVES(cuMemAlloc(&memory, 4), ILLEGAL_ADDRESS);
    GIVES(cuCtxSynchronize(), ILLEGAL_ADDRESS);
    return failures > 0;
}

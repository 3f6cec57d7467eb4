// Cards, contexts and streams.

#include <cstdio>
#include <map>
#include <vector>

#include "driver.h"

using namespace emulator;

std::mutex emulator::lock;
bool emulator::is_started;

// It is never destroyed, since a program may use the driver while it ends.
static auto &cards = *new std::vector<CUctx_st>;
static thread_local CUcontext stack[16];
static thread_local int depth;

CUcontext emulator::current() { return depth ? stack[depth - 1] : nullptr; }

void emulator::run_next(CUcontext context, CUstream stream) {
    context->fault = stream->commands.front()();
    stream->commands.pop_front();
}

static CUresult drain(CUcontext context, CUstream stream) {
    while (!stream->commands.empty() && !context->fault) run_next(context, stream);
    return context->fault;
}

static CUresult drain_before_default(CUcontext context) {
    for (CUstream stream : context->streams)
        if (stream->follows_default) drain(context, stream);
    return context->fault;
}

CUresult emulator::enqueue(CUcontext context, CUstream stream, std::function<CUresult()> command) {
    if (!stream) {
        TRY(drain_before_default(context));
        return context->fault = command();
    }
    REQUIRE(context->streams.count(stream), INVALID_HANDLE);
    stream->commands.push_back(std::move(command));
    // A full queue blocks the host.
    bool waits = stream->commands.size() > 1024 || setting("CUDA_LAUNCH_BLOCKING", 0) == 1;
    return waits ? drain(context, stream) : CUDA_SUCCESS;
}

#define ERROR(name, meaning) {CUDA_##name, {"CUDA_" #name, meaning}}
static const auto &errors = *new std::map<CUresult, std::pair<const char *, const char *>>{
    ERROR(SUCCESS, "all is well"),
    ERROR(ERROR_INVALID_VALUE, "an argument is out of range"),
    ERROR(ERROR_OUT_OF_MEMORY, "the memory is used up"),
    ERROR(ERROR_NOT_INITIALIZED, "cuInit has not been called"),
    ERROR(ERROR_NO_DEVICE, "there is no card"),
    ERROR(ERROR_INVALID_DEVICE, "there is no such card"),
    ERROR(ERROR_INVALID_IMAGE, "this is not the emulator's kind of program"),
    ERROR(ERROR_INVALID_CONTEXT, "no context is current"),
    ERROR(ERROR_NO_BINARY_FOR_GPU, "the program is for another architecture"),
    ERROR(ERROR_INVALID_HANDLE, "the handle is not one of this context's"),
    ERROR(ERROR_NOT_FOUND, "there is no such symbol or allocation"),
    ERROR(ERROR_NOT_READY, "the event has not passed"),
    ERROR(ERROR_ILLEGAL_ADDRESS, "an address is outside the card's allocations"),
    ERROR(ERROR_LAUNCH_OUT_OF_RESOURCES, "the block needs too many registers"),
    ERROR(ERROR_ASSERT, "an assertion has failed"),
    ERROR(ERROR_ILLEGAL_INSTRUCTION, "a warp call leaves out the lane that makes it"),
    ERROR(ERROR_MISALIGNED_ADDRESS, "an address is not aligned for its type"),
    ERROR(ERROR_LAUNCH_FAILED, "a kernel has trapped, or its threads wait for each other"),
};

CUresult cuGetErrorName(CUresult code, const char **text) {
    *text = errors.count(code) ? errors.at(code).first : nullptr;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult code, const char **text) {
    *text = errors.count(code) ? errors.at(code).second : nullptr;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version) {
    REQUIRE(version, INVALID_VALUE);
    *version = setting("CUDA_EMULATOR_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    std::lock_guard<std::mutex> guard(lock);
    REQUIRE(!flags, INVALID_VALUE);
    cards.resize(setting("CUDA_EMULATOR_CARDS", 1));
    for (size_t card = 0; card < cards.size(); card++) cards[card].card = card;
    is_started = !cards.empty();
    return is_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

#define ON_CARD(card) \
    STARTED; \
    REQUIRE(size_t(card) < cards.size(), INVALID_DEVICE)

CUresult cuDeviceGetCount(int *count) {
    STARTED;
    *count = cards.size();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *card, int ordinal) {
    ON_CARD(ordinal);
    *card = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice card) {
    ON_CARD(card);
    snprintf(name, room, "Emulated CUDA card %d", card);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice card) {
    ON_CARD(card);
    *bytes = memory();
    return CUDA_SUCCESS;
}

#define ATTRIBUTE(name, value) {CU_DEVICE_ATTRIBUTE_##name, value}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice card) {
    ON_CARD(card);
    const std::map<CUdevice_attribute, int> values = {
        ATTRIBUTE(MAX_THREADS_PER_BLOCK, MOST_THREADS),
        ATTRIBUTE(MAX_BLOCK_DIM_X, BLOCK[0]), ATTRIBUTE(MAX_BLOCK_DIM_Y, BLOCK[1]), ATTRIBUTE(MAX_BLOCK_DIM_Z, BLOCK[2]),
        ATTRIBUTE(MAX_GRID_DIM_X, GRID[0]), ATTRIBUTE(MAX_GRID_DIM_Y, GRID[1]), ATTRIBUTE(MAX_GRID_DIM_Z, GRID[2]),
        ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK, SHARED),
        ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, SHARED_ON_REQUEST),
        ATTRIBUTE(MAX_REGISTERS_PER_BLOCK, REGISTERS),
        ATTRIBUTE(TOTAL_CONSTANT_MEMORY, 64 << 10),
        ATTRIBUTE(WARP_SIZE, 32),
        ATTRIBUTE(MULTIPROCESSOR_COUNT, setting("CUDA_EMULATOR_MULTIPROCESSORS", 2)),
        ATTRIBUTE(INTEGRATED, 0),
        ATTRIBUTE(MEMORY_POOLS_SUPPORTED, 0),
        ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, architecture() / 10),
        ATTRIBUTE(COMPUTE_CAPABILITY_MINOR, architecture() % 10),
    };
    REQUIRE(values.count(attribute), INVALID_VALUE);
    *value = values.at(attribute);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card) {
    ON_CARD(card);
    *context = &cards[card];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
    ON_CARD(card);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    REQUIRE(context, INVALID_CONTEXT);
    REQUIRE(size_t(depth) < std::size(stack), OUT_OF_MEMORY);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    REQUIRE(depth, INVALID_CONTEXT);
    if (context) *context = current();
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    cuCtxPopCurrent(nullptr);
    return context ? cuCtxPushCurrent(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = current();
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
    IN_CONTEXT;
    for (CUstream stream : context->streams) drain(context, stream);
    return context->fault;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    IN_CONTEXT;
    REQUIRE(flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    context->streams.insert(*stream = new CUstream_st{flags == CU_STREAM_DEFAULT, {}});
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    IN_CONTEXT;
    if (!stream) return drain_before_default(context);
    REQUIRE(context->streams.count(stream), INVALID_HANDLE);
    return drain(context, stream);
}

CUresult cuStreamDestroy(CUstream stream) {
    IN_CONTEXT;
    REQUIRE(context->streams.erase(stream), INVALID_HANDLE);
    drain(context, stream);
    delete stream;
    return CUDA_SUCCESS;
}

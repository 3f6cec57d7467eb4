// Loading programs, and checking launches.

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "driver.h"

using namespace emulator;

struct CUfunc_st {
    Symbol symbol;
    CUcontext context;
    int most_dynamic_shared;

    // Registers are handed out to whole warps, eight for each thread at a time.
    int most_threads() const {
        int by_registers = REGISTERS / (32 * ((symbol.registers + 7) / 8 * 8)) * 32;
        return std::min({MOST_THREADS, symbol.most_threads, by_registers});
    }
};

struct CUmod_st {
    void *library;
    std::list<CUfunc_st> symbols;

    CUfunction find(const char *name, bool is_kernel) {
        for (auto &it : symbols)
            if (!strcmp(it.symbol.name, name) && bool(it.symbol.run) == is_kernel) return &it;
        return nullptr;
    }
};

static auto &modules = *new std::set<CUmodule>;
static auto &functions = *new std::set<CUfunction>;

// Each load is of a new file, so that it gets its own variables.
static void *load_library(const char *bytes, size_t count) {
    std::string path = std::filesystem::temp_directory_path() / "cuda-emulator-XXXXXX";
    int file = mkstemp(path.data());
    void *library = write(file, bytes, count) == ssize_t(count) ? dlopen(path.c_str(), RTLD_NOW) : nullptr;
    close(file);
    unlink(path.c_str());
    return library;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    IN_CONTEXT;
    REQUIRE(module && image, INVALID_VALUE);
    REQUIRE(!strncmp((const char *)image, HEADER.magic, sizeof HEADER.magic), INVALID_IMAGE);
    Header header;
    memcpy(&header, image, sizeof header);
    // PTX runs on every later card, and a cubin only on those of its major version.
    bool is_same_family = header.architecture / 10 == architecture() / 10;
    REQUIRE(header.architecture <= architecture() && (header.is_ptx || is_same_family), NO_BINARY_FOR_GPU);
    void *library = load_library((const char *)image + sizeof header, header.bytes);
    REQUIRE(library, INVALID_IMAGE);
    modules.insert(*module = new CUmod_st{library, {}});
    for (auto symbol = (const Symbol *)dlsym(library, "emulator_symbols"); symbol->name; symbol++) {
        auto &added = (*module)->symbols.emplace_back(CUfunc_st{*symbol, context, SHARED - symbol->shared_bytes});
        if (symbol->run) functions.insert(&added);
        else add_variable(context, symbol->address, *symbol->sizes);
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    IN_CONTEXT;
    REQUIRE(modules.erase(module), INVALID_HANDLE);
    for (auto &it : module->symbols)
        if (!functions.erase(&it)) remove_variable(it.symbol.address);
    dlclose(module->library);
    delete module;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    IN_CONTEXT;
    REQUIRE(modules.count(module), INVALID_HANDLE);
    REQUIRE(*function = module->find(name, true), NOT_FOUND);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
    IN_CONTEXT;
    REQUIRE(modules.count(module), INVALID_HANDLE);
    CUfunction found = module->find(name, false);
    REQUIRE(found, NOT_FOUND);
    if (address) *address = CUdeviceptr(found->symbol.address);
    if (bytes) *bytes = *found->symbol.sizes;
    return CUDA_SUCCESS;
}

#define WITH_FUNCTION \
    IN_CONTEXT; \
    REQUIRE(functions.count(function) && function->context == context, INVALID_HANDLE)

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    WITH_FUNCTION;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = function->most_threads(); break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = function->symbol.shared_bytes; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = function->symbol.registers; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = function->most_dynamic_shared; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    WITH_FUNCTION;
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, INVALID_VALUE);
    REQUIRE(0 <= value && value <= SHARED_ON_REQUEST - function->symbol.shared_bytes, INVALID_VALUE);
    function->most_dynamic_shared = value;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height,
                        unsigned depth, unsigned shared, CUstream stream, void **arguments, void **extra) {
    WITH_FUNCTION;
    const unsigned grid[3] = {x, y, z}, block[3] = {width, height, depth};
    for (int axis = 0; axis < 3; axis++)
        REQUIRE(grid[axis] - 1 < GRID[axis] && block[axis] - 1 < BLOCK[axis], INVALID_VALUE);
    int threads = width * height * depth;
    REQUIRE(threads <= std::min(MOST_THREADS, function->symbol.most_threads), INVALID_VALUE);
    REQUIRE(threads <= function->most_threads(), LAUNCH_OUT_OF_RESOURCES);
    REQUIRE(shared <= unsigned(function->most_dynamic_shared), INVALID_VALUE);
    REQUIRE(!extra && (arguments || !*function->symbol.sizes), INVALID_VALUE);

    std::vector<std::shared_ptr<void>> copies;
    for (auto size = function->symbol.sizes; *size; size++) {
        // No type's alignment is above the lowest bit of its size.
        copies.emplace_back(aligned_alloc(*size & -*size, *size), free);
        memcpy(copies.back().get(), *arguments++, *size);
    }
    return enqueue(context, stream, [=] {
        REQUIRE(functions.count(function), ILLEGAL_ADDRESS);
        std::vector<void *> places;
        for (auto &copy : copies) places.push_back(copy.get());
        return run_grid(context, function->symbol, grid, block, shared, places.data());
    });
}

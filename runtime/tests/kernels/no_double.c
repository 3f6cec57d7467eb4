// The system's OpenCL library, except that its devices have no `double`.
#include <dlfcn.h>
#include <string.h>

#define REAL(function) ((__typeof__(&function))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

enum { DEVICE_DOUBLE_FP_CONFIG = 0x1032 };

int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *needed) {
    int code = REAL(clGetDeviceInfo)(device, name, size, value, needed);
    if (name == DEVICE_DOUBLE_FP_CONFIG && value) {
        memset(value, 0, size);
    }
    return code;
}

void *clCreateProgramWithSource(void *context, unsigned count, const char **texts, const size_t *lengths, int *code) {
    const char *all[] = {"#undef cl_khr_fp64\n#define double double_needs_cl_khr_fp64\n", texts[0]};
    size_t all_lengths[] = {strlen(all[0]), lengths[0]};
    return REAL(clCreateProgramWithSource)(context, count + 1, all, all_lengths, code);
}

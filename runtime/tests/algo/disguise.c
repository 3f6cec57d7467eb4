// The system's OpenCL library, with the trait of another driver that DISGUISE names.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&function))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))
#define EVENTS unsigned count, const void *earlier, void *event

enum { DEVICE_MAX_PARAMETER_SIZE = 0x1017, KERNEL_WORK_GROUP_SIZE = 0x11B0, MAP_READ = 1 };
enum { OUT_OF_RESOURCES = -5, MAP_FAILURE = -12, INVALID_WORK_GROUP_SIZE = -54, INVALID_OPERATION = -59 };
enum { ARGUMENT_BYTES = 256 };

static size_t argument_bytes, mappings;

static int is(const char *trait) { return !strcmp(getenv("DISGUISE"), trait); }

int clGetDeviceInfo(void *device, unsigned name, size_t size, size_t *value, size_t *needed) {
    int code = REAL(clGetDeviceInfo)(device, name, size, value, needed);
    if (is("few arguments") && name == DEVICE_MAX_PARAMETER_SIZE && value) *value = ARGUMENT_BYTES;
    return code;
}

int clGetKernelWorkGroupInfo(void *kernel, void *device, unsigned name, size_t size, size_t *value, size_t *needed) {
    int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, size, value, needed);
    if (is("modest groups") && name == KERNEL_WORK_GROUP_SIZE) *value = 256;
    return code;
}

int clSetKernelArg(void *kernel, unsigned index, size_t size, const void *value) {
    argument_bytes = (index ? argument_bytes : 0) + size;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned dimensions, const size_t *offset,
                           const size_t *size, const size_t *group, EVENTS) {
    if (is("few arguments") && argument_bytes > ARGUMENT_BYTES) return OUT_OF_RESOURCES;
    if (is("modest groups") && group && *group > 1024) return INVALID_WORK_GROUP_SIZE;
    if (is("no launch while mapped") && mappings) return INVALID_OPERATION;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, size, group, count, earlier, event);
}

void *clEnqueueMapBuffer(void *queue, void *buffer, unsigned wait, uint64_t flags, size_t offset,
                         size_t size, EVENTS, int *code) {
    if (is("no mapping to read") && flags & MAP_READ) {
        *code = MAP_FAILURE;
        return NULL;
    }
    mappings++;
    return REAL(clEnqueueMapBuffer)(queue, buffer, wait, flags, offset, size, count, earlier, event, code);
}

int clEnqueueUnmapMemObject(void *queue, void *buffer, void *start, EVENTS) {
    int code = REAL(clEnqueueUnmapMemObject)(queue, buffer, start, count, earlier, event);
    mappings--;
    return is("failing unmap") ? OUT_OF_RESOURCES : code;
}

// Makes any MPI library take the emulator's device addresses, as a network card would: it goes
// straight to the memory, and knows nothing of streams.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Open MPI's own switch.
bool opal_cuda_support;
static size_t taken;

int MPIX_Query_cuda_support(void) { return 1; }

size_t addresses_taken(void) {
    size_t count = taken;
    taken = 0;
    return count;
}

static void *reach(const void *address) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context = NULL;
    void *alias = ((void *(*)(const void *))dlsym(driver, "cuda_emulator_alias"))(address);
    ((int (*)(void **))dlsym(driver, "cuCtxGetCurrent"))(&context);
    taken += alias != address;
    // Real libraries need a current context to recognise an address.
    return context ? alias : (void *)address;
}

int MPI_Init_thread(int *count, char ***arguments, int required, int *provided) {
    int code = PMPI_Init_thread(count, arguments, required, provided);
    opal_cuda_support = !strcmp(getenv("CLAIMS"), "built and on");
    return code;
}

int MPI_Isend(const void *from, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
    return PMPI_Isend(reach(from), count, type, to, tag, comm, request);
}

int MPI_Imrecv(void *to, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request) {
    return PMPI_Imrecv(reach(to), count, type, message, request);
}

// The `heat` example by hand, without its picture. Arguments: the kernel's text, the size, the steps.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const float RATE = 0.2f;

static cl_int status;
#define CHECK(call)                                                     \
    do {                                                                \
        call;                                                           \
        if (status != CL_SUCCESS) {                                     \
            fprintf(stderr, "line %d: status %d\n", __LINE__, status);  \
            MPI_Abort(MPI_COMM_WORLD, 1);                               \
        }                                                               \
    } while (0)

static void diffuse(cl_command_queue queue, cl_kernel kernel, size_t size, size_t from, size_t count) {
    size_t offset[] = {1, from}, grid[] = {size, count};
    CHECK(status = clEnqueueNDRangeKernel(queue, kernel, 2, offset, grid, NULL, 0, NULL, NULL));
}

int main(int argc, char **argv) {
    const char *source = argv[1];
    size_t size = atoi(argv[2]), steps = atoi(argv[3]);
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    cl_uint width = size + 2;
    size_t first = rank * size / ranks, rows = (rank + 1) * size / ranks - first;
    size_t row = width * sizeof(float), points = (rows + 2) * width;
    double spacing = 1.0 / (size + 1);
    float *mode = malloc(points * sizeof(float)), *band = malloc(points * sizeof(float));
    for (size_t at = 0; at < points; at++)
        mode[at] = sin(3 * M_PI * (at % width) * spacing) * sin(2 * M_PI * (first + at / width) * spacing);

    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem now, next;
    CHECK(status = clGetPlatformIDs(1, &platform, NULL));
    CHECK(status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    CHECK(context = clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    CHECK(queue = clCreateCommandQueue(context, device, 0, &status));
    CHECK(program = clCreateProgramWithSource(context, 1, &source, NULL, &status));
    CHECK(status = clBuildProgram(program, 1, &device, "", NULL, NULL));
    CHECK(kernel = clCreateKernel(program, "diffuse", &status));
    CHECK(now = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, points * sizeof(float), mode, &status));
    CHECK(next = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, points * sizeof(float), mode, &status));
    CHECK(status = clSetKernelArg(kernel, 2, sizeof width, &width));
    CHECK(status = clSetKernelArg(kernel, 3, sizeof RATE, &RATE));

    size_t edges[2], ghosts[2];
    float *outboxes[2], *inboxes[2];
    MPI_Request requests[4];
    int neighbours = 0;
    for (int peer = rank - 1; peer <= rank + 1; peer += 2) {
        if (peer < 0 || peer == ranks) continue;
        int n = neighbours++;
        edges[n] = peer < rank ? 1 : rows;
        ghosts[n] = peer < rank ? 0 : rows + 1;
        MPI_Recv_init(inboxes[n] = malloc(row), width, MPI_FLOAT, peer, 0, MPI_COMM_WORLD, &requests[2 * n]);
        MPI_Send_init(outboxes[n] = malloc(row), width, MPI_FLOAT, peer, 0, MPI_COMM_WORLD, &requests[2 * n + 1]);
    }

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (size_t step = 0; step < steps; step++) {
        // Only the last read waits. It also ends the writes of the step before.
        for (int n = 0; n < neighbours; n++)
            CHECK(status = clEnqueueReadBuffer(queue, now, n == neighbours - 1, edges[n] * row, row, outboxes[n], 0, NULL, NULL));
        MPI_Startall(2 * neighbours, requests);
        CHECK(status = clSetKernelArg(kernel, 0, sizeof next, &next));
        CHECK(status = clSetKernelArg(kernel, 1, sizeof now, &now));
        diffuse(queue, kernel, size, 2, rows - 2);
        CHECK(status = clFlush(queue));
        MPI_Waitall(2 * neighbours, requests, MPI_STATUSES_IGNORE);
        for (int n = 0; n < neighbours; n++)
            CHECK(status = clEnqueueWriteBuffer(queue, now, CL_FALSE, ghosts[n] * row, row, inboxes[n], 0, NULL, NULL));
        diffuse(queue, kernel, size, 1, 1);
        diffuse(queue, kernel, size, rows, 1);
        cl_mem last = now;
        now = next;
        next = last;
    }
    CHECK(status = clFinish(queue));
    if (rank == 0) fprintf(stderr, "%zu steps took %.4f s\n", steps, MPI_Wtime() - start);

    CHECK(status = clEnqueueReadBuffer(queue, now, CL_TRUE, 0, points * sizeof(float), band, 0, NULL, NULL));
    double decay = exp(-13 * M_PI * M_PI * steps * RATE * spacing * spacing), error = 0;
    for (size_t at = width; at < points - width; at++) error = fmax(error, fabs(band[at] - mode[at] * decay));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) printf("the mode decayed to %.6f, and the plate is within %.0e of that\n", decay, error);
    for (int n = 0; n < 2 * neighbours; n++) MPI_Request_free(&requests[n]);
    MPI_Finalize();
    return !(error <= 1e-4 + 10 * spacing * spacing);
}

// Each rank prints the size of its world, and the library's description of itself.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int size, length;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_library_version(version, &length);
    printf("%d ranks of %.*s\n", size, (int)strcspn(version, ",\n"), version);
    return MPI_Finalize();
}

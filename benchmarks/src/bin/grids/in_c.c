/* What a careful C programmer writes for overlap, a halo and a checkpoint, on two ranks. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

void in_c_receive(void *bytes, int len) { MPI_Recv(bytes, len, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }

void in_c_send_during(const void *bytes, int len, void (*compute)(void)) {
  MPI_Request request;
  MPI_Isend(bytes, len, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
  compute();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

typedef struct {
  uint8_t kind;
  double speed[3];
  uint16_t age;
} Cell;

static MPI_Datatype element(int is_padded) {
  int lengths[] = {1, 3, 1};
  MPI_Aint offsets[] = {offsetof(Cell, kind), offsetof(Cell, speed), offsetof(Cell, age)};
  MPI_Datatype kinds[] = {MPI_UINT8_T, MPI_DOUBLE, MPI_UINT16_T}, fields, resized;
  MPI_Type_create_struct(3, lengths, offsets, kinds, &fields);
  MPI_Type_create_resized(fields, 0, sizeof(Cell), &resized);
  return is_padded ? resized : MPI_DOUBLE;
}

static MPI_Request requests[3][4];

/* Each rank has a periodic cube of n cells a side. The faces of an axis take in the ghosts of the
   earlier axes, which fills the edges and corners with six messages. */
void in_c_halo_init(void *cells, int n, int is_padded, int split_axis) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int axis = 0; axis < 3; axis++) {
    int layers[] = {0, n + 1, n, 1}, peer = axis == split_axis ? 1 - rank : rank;
    for (int k = 0; k < 4; k++) {
      int sizes[3], part[3], starts[3];
      for (int it = 0; it < 3; it++) {
        sizes[it] = n + 2;
        part[it] = it == axis ? 1 : it < axis ? n + 2 : n;
        starts[it] = it == axis ? layers[k] : it < axis ? 0 : 1;
      }
      MPI_Datatype face;
      MPI_Type_create_subarray(3, sizes, part, starts, MPI_ORDER_C, element(is_padded), &face);
      MPI_Type_commit(&face);
      if (k < 2) MPI_Recv_init(cells, 1, face, peer, k, MPI_COMM_WORLD, &requests[axis][k]);
      else MPI_Send_init(cells, 1, face, peer, k - 2, MPI_COMM_WORLD, &requests[axis][k]);
    }
  }
}

void in_c_halo(void) {
  MPI_Status statuses[4];
  for (int axis = 0; axis < 3; axis++) {
    MPI_Startall(4, requests[axis]);
    MPI_Waitall(4, requests[axis], statuses);
  }
}

/* Each rank has half of a cube of n doubles a side, with one layer of ghosts. */
void in_c_save(const char *path, const double *cells, int n, int split_axis, int syncs) {
  int rank, whole[] = {n, n, n}, part[] = {n, n, n}, starts[] = {0, 0, 0}, ones[] = {1, 1, 1};
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  part[split_axis] = n / 2;
  starts[split_axis] = rank * n / 2;
  int padded[] = {part[0] + 2, part[1] + 2, part[2] + 2};
  MPI_Datatype in_file, in_memory;
  MPI_Type_create_subarray(3, whole, part, starts, MPI_ORDER_C, MPI_DOUBLE, &in_file);
  MPI_Type_create_subarray(3, padded, part, ones, MPI_ORDER_C, MPI_DOUBLE, &in_memory);
  MPI_Type_commit(&in_file);
  MPI_Type_commit(&in_memory);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 128, MPI_DOUBLE, in_file, "native", MPI_INFO_NULL);
  MPI_File_write_all(file, cells, 1, in_memory, MPI_STATUS_IGNORE);
  if (syncs) MPI_File_sync(file);
  MPI_File_close(&file);
}

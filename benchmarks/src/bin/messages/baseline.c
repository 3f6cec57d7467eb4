/* What a careful C programmer writes to move arrays between two ranks. */
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  int32_t count;
  double mean;
  double samples[4];
  float gain;
} Reading;
typedef struct {
  uint8_t label[5];
  Reading value;
} Labelled;

typedef enum { LABELLED, DOUBLES, BYTES } Kind;

/* Flattened and merged, which is the fastest form of the datatype on MPICH. */
static MPI_Datatype labelled_datatype(void) {
  int lengths[] = {5, 1, 5, 1};
  MPI_Aint offsets[] = {offsetof(Labelled, label), offsetof(Labelled, value.count),
                        offsetof(Labelled, value.mean), offsetof(Labelled, value.gain)};
  MPI_Datatype kinds[] = {MPI_UINT8_T, MPI_INT32_T, MPI_DOUBLE, MPI_FLOAT}, fields, resized;
  MPI_Type_create_struct(4, lengths, offsets, kinds, &fields);
  MPI_Type_create_resized(fields, 0, sizeof(Labelled), &resized);
  MPI_Type_free(&fields);
  MPI_Type_commit(&resized);
  return resized;
}

static MPI_Datatype types[3];
static int rank;

void baseline_begin(void) {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  types[LABELLED] = labelled_datatype();
  types[DOUBLES] = MPI_DOUBLE;
  types[BYTES] = MPI_BYTE;
}

void baseline_end(void) { MPI_Type_free(&types[LABELLED]); }

/* Each of the following returns the seconds that its loop took. */

double baseline_send(void *data, int count, Kind kind, int trips) {
  double start = MPI_Wtime();
  for (int trip = 0; trip < trips; trip++) {
    if (trip % 2 == rank)
      MPI_Send(data, count, types[kind], 1 - rank, 0, MPI_COMM_WORLD);
    else
      MPI_Recv(data, count, types[kind], 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Wtime() - start;
}

double baseline_persistent(const void *outbox, void *inbox, int count, Kind kind, int trips) {
  MPI_Request requests[2];
  MPI_Send_init(outbox, count, types[kind], 1 - rank, 0, MPI_COMM_WORLD, &requests[rank]);
  MPI_Recv_init(inbox, count, types[kind], 1 - rank, 0, MPI_COMM_WORLD, &requests[1 - rank]);
  double start = MPI_Wtime();
  for (int trip = 0; trip < trips; trip++) {
    MPI_Start(&requests[trip % 2]);
    MPI_Wait(&requests[trip % 2], MPI_STATUS_IGNORE);
  }
  double seconds = MPI_Wtime() - start;
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  return seconds;
}

/* `count` is the share of each rank. What arrives in one trip leaves in the next. */
double baseline_all_to_all(void *first, void *second, int count, Kind kind, int trips) {
  void *buffers[] = {first, second};
  double start = MPI_Wtime();
  for (int trip = 0; trip < trips; trip++)
    MPI_Alltoall(buffers[trip % 2], count, types[kind], buffers[1 - trip % 2], count, types[kind],
                 MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

double baseline_all_reduce(double *data, int count, int is_max, int checks, int trips) {
  double start = MPI_Wtime();
  for (int trip = 0; trip < trips; trip++) {
    int longest = count;
    if (checks) MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (longest != count) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_DOUBLE, is_max ? MPI_MAX : MPI_SUM,
                  MPI_COMM_WORLD);
  }
  return MPI_Wtime() - start;
}

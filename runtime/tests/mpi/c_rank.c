/* Rank 1 of the job in c_rank.rs. */
#include <assert.h>
#include <string.h>

#include "readings.h"

enum { COUNT = 50000 };
static Labelled_Reading readings[COUNT];

/* Checks that the readings are at `step`, and takes them to the next. */
static void advance(int step) {
  for (int i = 0; i < COUNT; i++) {
    Reading *value = &readings[i].value;
    assert(readings[i].valid == (i % 2 == 0) && memcmp(readings[i].label, "probe", 5) == 0);
    assert(value->count == i + step && value->unit == (step == 0 ? Unit_Volt : Unit_Kelvin));
    assert(value->samples[0]._1 == 0.5 && value->samples[1]._0 == 2);
    assert(value->samples[1]._1 == i + step);
    value->samples[1]._1 = ++value->count;
    value->unit = Unit_Kelvin;
  }
}

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Datatype type = Labelled_Reading_datatype();

  MPI_Recv(readings, COUNT, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  advance(0);
  MPI_Send(readings, COUNT, type, 0, 0, MPI_COMM_WORLD);
  MPI_Bcast(readings, COUNT, type, 0, MPI_COMM_WORLD);
  advance(2);
  MPI_Bcast(readings, COUNT, type, 1, MPI_COMM_WORLD);

  double term = 2.0, sum;
  MPI_Allreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  int32_t ours = 5, all[2];
  MPI_Allgather(&ours, 1, MPI_INT32_T, all, 1, MPI_INT32_T, MPI_COMM_WORLD);
  assert(sum == 3.5 && all[0] == 4);
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Type_free(&type);
  return MPI_Finalize();
}

kernel void add(global const int *left, constant int *right, global int *restrict sums) {
    size_t i = get_global_id(0);
    sums[i] = left[i] + right[i];
}

kernel void shift(global const int *from, global int *to, int count) {
    for (int i = 1; i < count; i++) to[i - 1] = from[i];
}

kernel void or_default(global const int *maybe, global int *unwanted, global int *result) {
    *result = (maybe ? *maybe : -1) + (unwanted ? 100 : 0);
}

kernel void count(volatile global uint *counter) {
    atomic_inc(counter);
}

kernel void copy_bytes(global const void *from, global void *to, local void *room) {
    size_t i = get_global_id(0);
    ((local uchar *)room)[get_local_id(0)] = ((global const uchar *)from)[i];
    ((global uchar *)to)[i] = ((local uchar *)room)[get_local_id(0)];
}

kernel void traces(global const float (*matrices)[2][2], global float sums[]) {
    size_t i = get_global_id(0);
    sums[i] = matrices[i][0][0] + matrices[i][1][1];
}

// Reverses and sums each group, through both kinds of local memory.
kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void reverse(global char *values, local char *passed, global char *sums) {
    local char declared[4];
    size_t here = get_local_id(0), there = 3 - here;
    declared[here] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = passed[here] = declared[there];
    for (size_t step = 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (here < step) passed[here] += passed[here + step];
    }
    if (here == 0) sums[get_group_id(0)] = passed[0];
}

#define TALLY                                         \
    local int count;                                  \
    if (get_local_id(0) == 0) count = 0;              \
    barrier(CLK_LOCAL_MEM_FENCE);                     \
    for (int i = 0; i < 200; i++) atomic_inc(&count); \
    barrier(CLK_LOCAL_MEM_FENCE);                     \
    totals[get_global_id(0)] += count;

// The same kernel after a prototype, from a macro, and named like a built-in function.
kernel void tally(global int *);
kernel void tally(
#ifndef NEVER
    global int *totals
#endif
) { TALLY }

#define DEFINE(suffix) kernel void tally_##suffix(global int *totals) { TALLY }
DEFINE(again)

kernel void step(global int *totals) { TALLY }

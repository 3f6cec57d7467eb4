// What a careful author would write by hand, with no checks.

kernel void five_points(global const float *restrict from, global float *restrict to, ulong n) {
    size_t at = (get_global_id(1) + 1) * n + get_global_id(0) + 1;
    to[at] = 0.2f * (from[at - n] + from[at - 1] + from[at] + from[at + 1] + from[at + n]);
}

kernel void seven_points(global const float *restrict from, global float *restrict to, ulong n) {
    size_t at = ((get_global_id(2) + 1) * n + get_global_id(1) + 1) * n + get_global_id(0) + 1;
    to[at] = 0.125f * (from[at - n * n] + from[at - n] + from[at - 1] + from[at] + from[at + 1] + from[at + n] + from[at + n * n]);
}

#pragma OPENCL FP_CONTRACT OFF

kernel void sparse(global const uint *restrict starts, global const uint *restrict columns,
                   global const float *restrict values, global const float *restrict x, global float *restrict y) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (uint at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    y[row] = sum;
}

kernel void histogram(global const uint *restrict values, global uint *restrict counts) {
    atomic_inc(&counts[values[get_global_id(0)]]);
}

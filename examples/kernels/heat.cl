// One explicit step of the heat equation. `rate` is the time step over the square of the spacing.
kernel void diffuse(global float *restrict next, global const float *restrict now, uint width, float rate) {
    size_t at = get_global_id(1) * width + get_global_id(0);
    float around = now[at - 1] + now[at + 1] + now[at - width] + now[at + width];
    next[at] = now[at] + rate * (around - 4 * now[at]);
}

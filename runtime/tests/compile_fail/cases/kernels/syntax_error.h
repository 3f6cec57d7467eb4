kernel void run(global int *values) {
    values[0] = 1 +;
}

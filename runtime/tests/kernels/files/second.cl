kernel void scale(global REAL *values) {
    values[0] = scaled(values[0]) + FLAG + FROM_OPTIONS + sizeof(TEXT);
    values[1] = __LINE__;
}

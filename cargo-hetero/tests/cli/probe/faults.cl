kernel void number(global int *cells) {
    cells[get_global_id(0)] = get_global_id(0);
}

kernel void race(global int *cells) {
    cells[0] = get_global_id(0);
}

#include "helpers.h"
#include "helpers.h"

typedef read_only pipe int Source;

int send(__write_only pipe int /* a, comment) */ out,
         int value) {
    return SEND(out, value);
}

int zero(void) { return 0; }

__attribute__((overloadable)) int take(read_only pipe int in) { int value = -1; read_pipe(in, &value); return value; }
__attribute__((overloadable)) int take(Source in, int scale) { return take(in) * scale + zero(); }

reserve_id_t claim(write_only pipe int out) { return work_group_reserve_write_pipe(out, 2); }

#define ALIAS write_pipe
#define TWICE(statement) statement; statement

kernel void produce(write_only pipe int out, global int *from) {
    local int shared;
    // write_pipe(out, &shared) in a comment, and a variable with a built-in's word in its name:
    int write_pipe_count = 3, read = 0;
    shared = 4;
    send_twice(out, 1);
    ALIAS(out, &write_pipe_count);
    if (write_pipe(out, &shared) == 0) TWICE(write_pipe(out, &from[read++]));
    reserve_id_t id = claim(out);
    for (int index = 0; index < 2;) write_pipe(out, id, index++, from + read++);
    work_group_commit_write_pipe(out, id);
    write_pipe(out, &(int){9});
}

kernel void consume(pipe int in, global int *to) {
    local int shared;
    to[0] = take(in);
    to[1] = take(in, 10);
    read_pipe(in, &shared);
    to[2] = shared;
    for (global int *next = to + 3; get_pipe_num_packets(in) > 0;) read_pipe(in, next++);
}

kernel void call_another(Source in, global int *to) { to[0] = -take(in); }
kernel void caller(Source in, global int *to) { call_another(in, to + 1); }

kernel void relay(read_only pipe int in, write_only pipe Entry out) {
    int key;
    while (!read_pipe(in, &key)) write_pipe(out, &(Entry){key, key / 2.0f});
}

kernel void collect(read_only pipe Entry in, global Entry *entries) {
    while (read_pipe(in, entries) == 0) entries++;
}

// clang takes the first branch, and a device without sub-groups the second.
kernel void portable(write_only pipe int out) {
    int value = 11;
#ifdef cl_khr_subgroups
    reserve_id_t id = sub_group_reserve_write_pipe(out, 1);
    write_pipe(out, id, 0, &value);
    sub_group_commit_write_pipe(out, id);
#else
    reserve_id_t id = work_group_reserve_write_pipe(out, 1);
    value += zero();
    write_pipe(out, id, 0, &value);
    work_group_commit_write_pipe(out, id);
#endif
}

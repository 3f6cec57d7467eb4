#pragma once

typedef struct { int key; float weight; } Entry;

#define SEND(pipe, value) write_pipe(pipe, &(value))

int send(write_only pipe int, int);

static inline int send_twice(write_only pipe int out, int value) {
    return send(out, value) | send(out, value + 1);
}

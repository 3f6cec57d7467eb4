// `done` gets how many of the packets were moved. One work-item keeps them in order.

kernel void push(write_only pipe uint p, uint first, uint count, global uint *done) {
    *done = 0;
    for (uint value = first; value != first + count; value++) {
        *done += write_pipe(p, &value) == 0;
    }
}

kernel void pop(read_only pipe uint p, global uint *values, uint count, global uint *done) {
    *done = 0;
    for (uint i = 0; i < count; i++) {
        *done += read_pipe(p, &values[i]) == 0;
    }
}

// All or nothing, and from the last index to the first.
kernel void push_reserved(write_only pipe uint p, uint first, uint count, global uint *done) {
    reserve_id_t id = reserve_write_pipe(p, count);
    *done = 0;
    if (is_valid_reserve_id(id)) {
        for (uint i = count; i-- > 0;) {
            uint value = first + i;
            *done += write_pipe(p, id, i, &value) == 0;
        }
        commit_write_pipe(p, id);
    }
}

kernel void pop_reserved(read_only pipe uint p, global uint *values, uint count, global uint *done) {
    reserve_id_t id = reserve_read_pipe(p, count);
    *done = 0;
    if (is_valid_reserve_id(id)) {
        for (uint i = count; i-- > 0;) {
            *done += read_pipe(p, id, i, &values[i]) == 0;
        }
        commit_read_pipe(p, id);
    }
}

kernel void ask_reader(read_only pipe uint p, global uint *answers) {
    vstore2((uint2)(get_pipe_num_packets(p), get_pipe_max_packets(p)), get_global_id(0), answers);
}

kernel void ask_writer(write_only pipe uint p, global uint *answers) {
    vstore2((uint2)(get_pipe_num_packets(p), get_pipe_max_packets(p)), get_global_id(0), answers);
}

// Work-items contend with runs of one to four packets. A packet is its item's id, then its index.
kernel void push_runs(write_only pipe uint p, global uint *pushed, global uint *seen) {
    uint item = get_global_id(0), count = item % 4 + 1;
    reserve_id_t id = reserve_write_pipe(p, count);
    if (is_valid_reserve_id(id)) {
        for (uint i = 0; i < count; i++) {
            uint value = item * 4 + i;
            write_pipe(p, id, i, &value);
        }
        commit_write_pipe(p, id);
        atomic_add(pushed, count);
    }
    atomic_max(seen, get_pipe_num_packets(p));
}

// Each work-group writes its items' ids as one run, twice.
kernel void push_groups(write_only pipe uint p) {
    uint value = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uint index = get_local_id(1) * get_local_size(0) + get_local_id(0);
    for (int round = 0; round < 2; round++) {
        reserve_id_t id = work_group_reserve_write_pipe(p, get_local_size(0) * get_local_size(1));
        if (is_valid_reserve_id(id)) {
            write_pipe(p, id, index, &value);
            work_group_commit_write_pipe(p, id);
        }
    }
}

// One work-item opens a reservation for each pair of packets before it fills any.
kernel void push_open(write_only pipe uint p, global ulong *room, uint pairs) {
    global reserve_id_t *ids = (global reserve_id_t *)room;
    for (uint i = 0; i < pairs; i++) {
        ids[i] = reserve_write_pipe(p, 2);
    }
    for (uint value = 2 * pairs; value-- > 0;) {
        write_pipe(p, ids[value / 2], value % 2, &value);
    }
    for (uint i = 0; i < pairs; i++) {
        commit_write_pipe(p, ids[i]);
    }
}

// The first work-item reserves, and the others learn the id through local memory.
kernel void pop_shared(read_only pipe uint p, global uint *values) {
    local reserve_id_t id;
    if (get_local_id(0) == 0) {
        id = reserve_read_pipe(p, get_local_size(0));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    read_pipe(p, id, get_local_id(0), &values[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        commit_read_pipe(p, id);
    }
}

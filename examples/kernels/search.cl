#define UNREACHED UINT_MAX

// How many vertices the search has reached so far. It lasts from launch to launch.
global atomic_uint reached = ATOMIC_VAR_INIT(0);

// Whoever reaches a vertex first sets its depth, and queues it.
void visit(uint vertex, uint depth, global uint *depths, write_only pipe uint next) {
    if (atomic_cmpxchg(&depths[vertex], UNREACHED, depth) == UNREACHED) {
        write_pipe(next, &vertex);
        atomic_fetch_add(&reached, 1);
    }
}

// Makes `source` the first frontier.
kernel void start(uint source, global uint *depths, write_only pipe uint frontier) {
    visit(source, 0, depths, frontier);
}

// Each work-item takes one vertex of the frontier, and visits its neighbours.
kernel void expand(read_only pipe uint frontier, write_only pipe uint next, global const uint *first_edges,
                   global const uint *targets, global uint *depths, uint depth) {
    uint vertex;
    if (read_pipe(frontier, &vertex) == 0) {
        for (uint edge = first_edges[vertex]; edge < first_edges[vertex + 1]; edge++) {
            visit(targets[edge], depth, depths, next);
        }
    }
}

kernel void count_reached(global uint *count) {
    *count = atomic_load(&reached);
}

// Counts a particle in its cell, pushes it down the slope of the last step's density, and moves it
// round a ring of CELLS cells.
kernel void advance(uint len, global Particle *particles, global const uint *density, global uint *counts) {
    if (get_global_id(0) >= len) return;
    global Motion *motion = &particles[get_global_id(0)].motion;
    uint cell = (uint)motion->position[0] % CELLS;
    atomic_inc(&counts[cell]);
    int slope = density[(cell + 1) % CELLS] - density[(cell + CELLS - 1) % CELLS];
    motion->velocity[0] -= slope / 256.0f;
    for (int axis = 0; axis < 3; axis++) {
        float moved = motion->position[axis] + motion->velocity[axis];
        motion->position[axis] = moved - CELLS * floor(moved / CELLS);
    }
}

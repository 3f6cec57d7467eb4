// The structs again, and what `particles` leaves to hetero's algorithms.
#define CELLS 4096

typedef struct {
    float position[3], velocity[3];
} Motion;

typedef struct {
    uchar mass;
    Motion motion;
    ulong id;
} Particle;

kernel void split(global const Particle *all, uint len, uint first, uint end, global Particle *staying,
                  global Particle *leaving, global uint *lens) {
    if (get_global_id(0) >= len) return;
    Particle particle = all[get_global_id(0)];
    if (((uint)particle.motion.position[0] - first) % CELLS < end - first)
        staying[atomic_inc(&lens[0])] = particle;
    else
        leaving[atomic_inc(&lens[1])] = particle;
}

kernel void energy(global const Particle *all, uint len, global ulong *sums) {
#pragma OPENCL FP_CONTRACT OFF
    ulong sum = 0, part = get_global_id(0), parts = get_global_size(0);
    for (ulong i = part * len / parts; i < (part + 1) * len / parts; i++) {
        global const float *v = all[i].motion.velocity;
        sum += all[i].mass * (ulong)(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) / 2;
    }
    sums[part] = sum;
}

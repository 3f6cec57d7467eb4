// `Particle` is the Rust struct in src/main.rs.
kernel void advance(global Particle *particles, float time) {
    global Particle *particle = &particles[get_global_id(0)];
    for (int axis = 0; axis < 3; axis++) {
        particle->position[axis] += particle->velocity[axis] * time;
    }
}

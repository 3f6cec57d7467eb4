kernel void scalars(char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h, float i, double j,
                    global double *out) {
    vstore8((double8)(a, b, c, d, e, f, g, h), 0, out);
    vstore2((double2)(i, j), 4, out);
}

kernel void vectors(uchar2 a, short3 b, int4 c, float8 d, ulong16 e, global const float3 *f, global long *out) {
    *out++ = a.y;
    *out++ = b.z;
    *out++ = c.w;
    *out++ = d.s7;
    *out++ = e.sf;
    *out++ = f[1].z;
}

kernel void double_halves(global half *values) {
    vstore_half(2 * vload_half(get_global_id(0), values), get_global_id(0), values);
}

/// A ray of light.
typedef struct { float3 origin, direction; float length; } Ray;
typedef enum { SHORTEN = -1, KEEP, LENGTHEN = 4 } Change;

kernel void follow(global Ray *rays, Ray other, Change change) {
    rays[1].origin += other.direction * (other.length + change);
}

struct __attribute__((packed)) Tight { uchar tag; int value; };
union Bits { float real; uint whole; };
typedef struct {
    struct { short x, y; } corners[2];
    struct Tight tight;
    union Bits bits;
    enum { OFF, ON } state;
    int spaced __attribute__((aligned(32)));
    uchar type, self;
} Awkward;

kernel void fill(global Awkward *all) {
    all[1] = (Awkward){{{1, 2}, {3, 4}}, {5, 6}, {.whole = 0x07070707}, ON, 8, 9, 10};
}

// These types come from Rust.
kernel void advance(global Body *bodies, Body nudge, Phase phase, global Phase *phases) {
    bodies[1].motion.position += nudge.motion.velocity * nudge.motion.mass;
    bodies[1].is_alive = !bodies[0].is_alive;
    bodies[1].history[1][2] = nudge.local_ + nudge.id._0;
    bodies[1].phase = phase == Phase_Gas ? Phase_Solid : Phase_Gas;
    phases[0] = phase;
}

kernel void spoil(global Phase *phases) {
    phases[0] = 77;
}

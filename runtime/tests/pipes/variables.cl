typedef struct { char tag; float scale; int3 steps; } Settings;
enum { LENGTH = 4 };

int zeroed, pair[2] = {7, 8};
global ushort table[][2] = {{1, 2}, {3, 4}, {5, 6}};
static global Settings settings = {.scale = 1.5, .tag = 'x', .steps = (int3)(1, 2, 3)};
struct Counter { long value; } counter = {1L << 40};
volatile global float history[LENGTH];
extern global int declared_first;
global int *global cursor;
constant int fixed = 100;
const uint COUNT = 3;
static struct { short low, high; } bounds[COUNT] = {[2] = {60, 67 + COUNT}}, spare;

#define DECLARE(name, value) global uint name = value;
#define BUMP(name) (++name)
DECLARE(made, 20)

int next_ticket(void) {
    static global int ticket = 50;
    return ticket++;
}

int other_ticket(void) {
    static int ticket = -50;
    return ticket--;
}

// Reports every variable, and changes it for the next launch.
kernel void step_all(global long *out) {
    *out++ = zeroed++;
    *out++ = pair[0] + pair[1]++;
    *out++ = table[2][1]++ + sizeof(table);
    *out++ = settings.tag + (settings.scale *= 2) + settings.steps.z;
    *out++ = counter.value++;
    *out++ = history[LENGTH - 1]++;
    *out++ = declared_first++;
    *out++ = BUMP(made) + fixed;
    *out++ = next_ticket() * 1000 + other_ticket();
    *out++ = cursor ? *cursor : -1;
    cursor = &zeroed;
    int zeroed[COUNT] = {1234};
    *out++ = zeroed[0] + bounds[COUNT - 1].high++ + spare.low + *&COUNT;
}

global int declared_first = 30;

global atomic_int sum = ATOMIC_VAR_INIT(5), least = ATOMIC_VAR_INIT(99), most;
global atomic_uint bits, doubled;
global atomic_float last = ATOMIC_VAR_INIT(0.5f);
global atomic_size_t items;
global atomic_double real;
global atomic_flag taken = ATOMIC_FLAG_INIT;

kernel void contend(global atomic_int *winners, global atomic_int *groups) {
    local atomic_int arrived;
    int id = get_global_linear_id();
    if (get_local_id(0) == 0) atomic_init(&arrived, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);

    atomic_fetch_add(&sum, id);
    atomic_fetch_sub_explicit(&sum, 1, memory_order_relaxed);
    atomic_fetch_min(&least, -id);
    atomic_fetch_max_explicit(&most, id, memory_order_relaxed, memory_scope_device);
    atomic_fetch_or(&bits, 1u << id % 8);
    uint seen = atomic_load_explicit(&doubled, memory_order_acquire);
    while (!atomic_compare_exchange_weak(&doubled, &seen, seen + 2)) {}
    atomic_fetch_add(&items, 1UL << 32);
    double old = atomic_load(&real);
    while (!atomic_compare_exchange_strong(&real, &old, old + 0.5)) {}
    if (!atomic_flag_test_and_set(&taken)) atomic_fetch_add(winners, 1);
    if (atomic_fetch_add(&arrived, 1) == get_local_size(0) - 1) atomic_fetch_add(groups, 1);
}

kernel void report(global int *out) {
    *out++ = atomic_load(&sum);
    *out++ = atomic_exchange(&least, 0);
    *out++ = atomic_fetch_and(&most, 0);
    *out++ = atomic_fetch_xor(&bits, 0xf);
    *out++ = atomic_load(&bits);
    *out++ = atomic_load(&doubled);
    float wrong = 2.0f;
    *out++ = atomic_compare_exchange_strong(&last, &wrong, 3.0f) + 10 * wrong;
    atomic_store(&last, 4.0f);
    *out++ = atomic_load(&last);
    atomic_flag_clear(&taken);
    *out++ = atomic_flag_test_and_set(&taken);
    *out++ = (atomic_load(&items) >> 32) + atomic_load(&real);
}

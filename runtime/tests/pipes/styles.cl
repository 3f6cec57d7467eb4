// Each work-item moves one packet in some style, and counts it if that fails.
enum Style { PLAIN, PER_ITEM, WORK_GROUP };

#define RESERVING(prefix, verb, count, index, packet) { \
    reserve_id_t id = prefix##reserve_##verb(p, count); \
    status = is_valid_reserve_id(id) ? verb(p, id, index, packet) : -1; \
    if (is_valid_reserve_id(id)) prefix##commit_##verb(p, id); \
}

#define MOVE(verb, packet) \
    int status = -1; \
    if (style == PLAIN) status = verb(p, packet); \
    if (style == PER_ITEM) RESERVING(, verb, 1, 0, packet) \
    if (style == WORK_GROUP) RESERVING(work_group_, verb, get_local_size(0), get_local_id(0), packet) \
    if (status < 0) atomic_inc(failures);

#define STYLES(T) \
    kernel void write_##T(enum Style style, global const T *from, write_only pipe T p, global int *failures) { \
        MOVE(write_pipe, &from[get_global_id(0)]) \
    } \
    kernel void read_##T(enum Style style, global T *to, read_only pipe T p, global int *failures) { \
        MOVE(read_pipe, &to[get_global_id(0)]) \
    } \
    SUB_GROUP_STYLE(T)

#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups)
#define SUB_GROUP_STYLE(T) \
    kernel void sub_group_write_##T(global const T *from, write_only pipe T p, global int *failures) { \
        int status; \
        RESERVING(sub_group_, write_pipe, get_sub_group_size(), get_sub_group_local_id(), &from[get_global_id(0)]) \
        if (status < 0) atomic_inc(failures); \
    } \
    kernel void sub_group_read_##T(global T *to, read_only pipe T p, global int *failures) { \
        int status; \
        RESERVING(sub_group_, read_pipe, get_sub_group_size(), get_sub_group_local_id(), &to[get_global_id(0)]) \
        if (status < 0) atomic_inc(failures); \
    }
#else
#define SUB_GROUP_STYLE(T)
#endif

STYLES(char) STYLES(uchar) STYLES(short) STYLES(ushort) STYLES(int) STYLES(uint)
STYLES(long) STYLES(ulong) STYLES(float) STYLES(double)
STYLES(short2) STYLES(uchar3) STYLES(float3) STYLES(int4) STYLES(float8) STYLES(ulong16)
STYLES(Padded) STYLES(Kilobyte)

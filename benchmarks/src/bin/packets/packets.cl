// hetero puts reservations in place of these on Intel's runtime. The driver's own are timed here.
#undef read_pipe
#undef write_pipe

#define RESERVING(prefix, verb, count, index, packet) \
    reserve_id_t id = prefix##reserve_##verb(p, count); \
    if (is_valid_reserve_id(id)) { \
        verb(p, id, index, packet); \
        prefix##commit_##verb(p, id); \
    }

#define PLAIN(verb, packet) verb(p, packet);
#define PER_ITEM(verb, packet) RESERVING(, verb, 1, 0, packet)
#define WORK_GROUP(verb, packet) RESERVING(work_group_, verb, get_local_size(0), get_local_id(0), packet)

#define KERNELS(name, STYLE) \
    kernel void write_##name(global const PACKET *from, write_only pipe PACKET p) { \
        STYLE(write_pipe, &from[get_global_id(0)]) \
    } \
    kernel void read_##name(global PACKET *to, read_only pipe PACKET p) { \
        STYLE(read_pipe, &to[get_global_id(0)]) \
    }

KERNELS(plain, PLAIN)
KERNELS(per_item, PER_ITEM)
KERNELS(work_group, WORK_GROUP)

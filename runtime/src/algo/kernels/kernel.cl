// What every generated kernel and function is written with.

// Rust rounds a * b before it adds c.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef uchar b8, u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;

// As in fault.rs and report.rs.
enum { DIVISION_BY_ZERO = 1, DIVISION_OVERFLOW, BAD_INDEX, BAD_ARGUMENT, INCONSISTENT, CUT_SHORT, ASSERTION };
typedef struct {
    u32 cause, site;
    u64 index, len, element;
} Fault;

#ifndef FUNCTION
#define FUNCTION static inline __attribute__((always_inline))
#endif
// CUDA's dialect has defined these in its own way.
#ifndef ENTRY_POINT
#define ENTRY_POINT kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define GLOBAL global
#define SHARED local
#define RESTRICT restrict
#define LITERAL(type) (type)
#define ZERO(type) ((type){0})
#define TEMPORARY(type) ZERO(type)
#define PAIR(type, first, second) (type){.field_0 = first, .field_1 = second}
#define SHRUNK(number) (number)
#define LONG_LOOP
#define ELEMENT(pointer, index) (pointer)[index]
#define LARGE_ARRAY(type)
#endif
#ifndef hetero_move
#define hetero_move(space, pointer, bytes) ((space u8 *)(pointer) + (bytes))
#endif
#ifndef LEADING_BYTE
#define LEADING_BYTE(member) member
#define LEADING_PACKED_BYTE(member) member
#define IMPLIED_PADDING(member)
#endif
#define CONTEXT Fault *fault, GLOBAL Fault *report, GLOBAL const u8 *spilled OWN_CONTEXT
#define PASS fault, report, spilled OWN_PASS

#define KERNEL(name) ENTRY_POINT void name(GLOBAL Fault *report, GLOBAL const u8 *spilled, uint step OWN_PARAMETERS)
#define ENTER Fault own_fault = {0}, *fault = &own_fault; OWN_ENTRY
#define LEAVE if (CUTS_LOOPS) check_loops(fault, report); report_fault(fault, report);

// After a fault, each op of that work-item returns early, with zeros.
#define STOP_AT(here) \
    if (fault->cause) { \
        fault->site = fault->site ? fault->site : here; \
        return result; \
    }

// The function or macro of that name for a type.
#define OF(name, type) JOIN(name##_, type)
#define JOIN(left, right) left##right

// A Rust type of size 0 has a byte in C, but no room in a struct or a buffer. Reads and writes of
// it go to a temporary instead.
#define HAS_DATA(type) OF(if_data, type)(1, 0)
#define PLACE(type, place) OF(if_data, type)(place, TEMPORARY(type))

#define PART_START(part) ((part) ? FIRST_PART + ((part) - 1) * PART : 0)
#define PART_END(part) min((u64)LEN, (u64)(FIRST_PART + (part) * PART))

// The index of item k of a work-item, whose runs of neighbours alternate with those of its `peers`.
// In this form, the compiler sees which run ELEMENT is asked for.
#define ITEM(first, k, peers) ((((first) + (k) / RUN * (peers) * RUN) & ~(u64)(RUN - 1)) | (k) % RUN)

// A CPU cannot predict the condition, but stores cheaply to a line of its own.
#define STORE_IF(type, condition, to, value) \
    if (CPU_SHAPE && HAS_DATA(type) && sizeof(type) <= 128) \
        *((condition) ? (to) : (GLOBAL type *)hetero_move(GLOBAL, report, 128 * (1 + get_group_id(0) % DISCARDS))) = value; \
    else if (HAS_DATA(type) && (condition)) \
        *(to) = value

#define PREFETCH(pointer) prefetch((GLOBAL const u8 *)(pointer), 1)

FUNCTION void fail(Fault *fault, u32 cause) {
    if (!fault->cause) fault->cause = cause;
}

FUNCTION void require(Fault *fault, bool condition) {
    if (!condition) fail(fault, BAD_ARGUMENT);
}

FUNCTION void check_index(Fault *fault, u64 index, u64 len) {
    if (__builtin_expect(index >= len, 0) && !fault->cause) *fault = LITERAL(Fault){BAD_INDEX, 0, index, len};
}

// Once the driver has cut one loop short, it cuts each after its first round.
FUNCTION void check_loops(Fault *fault, GLOBAL Fault *report) {
    uint rounds = 0;
    while (rounds < 2 + (report->cause == ~0U)) rounds++;
    if (rounds < 2) fault->cause = CUT_SHORT;
}

FUNCTION void report_fault(Fault *fault, GLOBAL Fault *report) {
    if (fault->cause && !atomic_cmpxchg(&report->cause, 0, fault->cause)) {
        report->site = fault->site;
        report->element = fault->element;
        report->index = fault->index;
        report->len = fault->len;
    }
}

// The values of a `for` loop: first + round * step, which wraps.
typedef struct {
    b8 any;
    u64 first, step, last_round;
} Walk;

#define WALK(start, end, closed) \
    LITERAL(Walk){closed ? start <= end : start < end, (u64)start, 1, (u64)end - (u64)start - !closed}

// If both ends of a walk are in range, so is all of it, which a compiler tests before the loop.
#define CHECK_COUNTER(walk, index, len) \
    if (max(walk.first, walk.first + walk.last_round * walk.step) >= (len)) check_index(fault, index, len)

FUNCTION void walk_back(Walk *walk) {
    walk->first += walk->last_round * walk->step;
    walk->step = -walk->step;
}

FUNCTION void walk_by(Fault *fault, Walk *walk, u64 step) {
    require(fault, step);
    walk->last_round /= step ? step : 1;
    walk->step *= step;
}

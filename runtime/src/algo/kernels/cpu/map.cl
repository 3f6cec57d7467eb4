KERNEL(map) {
    ENTER
    u64 part = get_group_id(0), end = PART_END(part);
#pragma clang loop interleave_count(4)
    for (u64 i = PART_START(part); i < end; i++) {
        STORE(PASS, i, LOAD(PASS, i));
        // This lets the compiler drop the ops' own tests for an earlier fault.
        if (__builtin_expect(fault->cause, 0)) break;
    }
    LEAVE
}

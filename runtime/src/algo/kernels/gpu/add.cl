// Adds 32-bit integers to bins. LOAD gives an index and a value, which is left out if the index is
// past the bins. A group counts a few bins in its local memory first.
KERNEL(add) {
    ENTER
    SHARED uint own[OWN_BINS + 1];
    uint id = get_local_id(0), few = OWN_BINS ? BINS : 0;
    for (uint bin = id; bin < few; bin += GROUP) own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (u64 i = PART_START(get_group_id(0)) + id, end = PART_END(get_group_id(0)); i < end; i += GROUP) {
        T it = LOAD(PASS, i);
        if (fault->cause || it.field_0 >= BINS) continue;
        if (OWN_BINS) atomic_add(&own[it.field_0], (uint)it.field_1);
        else atomic_add((GLOBAL uint *)TOTALS + it.field_0, (uint)it.field_1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin < few; bin += GROUP)
        if (own[bin]) atomic_add((GLOBAL uint *)TOTALS + bin, own[bin]);
    LEAVE
}

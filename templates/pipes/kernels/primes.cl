// Only some work-items find a prime, so nobody knows where in an array it would go. A pipe takes
// them as they come.
kernel void find(write_only pipe uint primes) {
    uint number = get_global_id(0);
    bool is_prime = number >= 2;
    for (uint factor = 2; is_prime && factor * factor <= number; factor++) {
        is_prime = number % factor != 0;
    }
    if (is_prime) {
        write_pipe(primes, &number);
    }
}

kernel void tally(read_only pipe uint primes, global uint *by_last_digit) {
    uint prime;
    if (read_pipe(primes, &prime) == 0) {
        atomic_inc(&by_last_digit[prime % 10]);
    }
}

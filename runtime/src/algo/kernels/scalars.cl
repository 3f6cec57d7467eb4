// Rust's operators and methods, as `name_type(fault, ...)`. `DECLARE_type` defines those of a type.

#define OF1(name, S, R, body) FUNCTION R name##_##S(Fault *fault, S a) { return body; }
#define OF2(name, S, B, R, body) FUNCTION R name##_##S(Fault *fault, S a, B b) { return body; }
#define UNARY(name, S, body) FUNCTION S name##_##S(Fault *fault, S a) { return body; }
#define BINARY(name, S, body) FUNCTION S name##_##S(Fault *fault, S a, S b) { return body; }
#define TEST(name, S, body) FUNCTION b8 name##_##S(Fault *fault, S a, S b) { return body; }

// An order is -1, 0 or 1, or 2 if there is none.
#define COMPARISONS(S) \
    TEST(eq, S, partial_order_##S(a, b) == 0) TEST(ne, S, partial_order_##S(a, b) != 0) \
    TEST(lt, S, partial_order_##S(a, b) < 0) TEST(le, S, partial_order_##S(a, b) <= 0) \
    TEST(gt, S, partial_order_##S(a, b) == 1) TEST(ge, S, (uint)partial_order_##S(a, b) <= 1)

#define SCALAR(S, key) \
    TEST(eq, S, a == b) TEST(ne, S, a != b) TEST(lt, S, a < b) \
    TEST(le, S, a <= b) TEST(gt, S, a > b) TEST(ge, S, a >= b) \
    FUNCTION u64 radix_key_##S(S a) { return key; } \
    FUNCTION int partial_order_##S(S a, S b) { return a < b ? -1 : a > b ? 1 : a == b ? 0 : 2; } \
    FUNCTION int total_order_##S(S a, S b) { \
        return radix_key_##S(a) < radix_key_##S(b) ? -1 : radix_key_##S(a) != radix_key_##S(b); \
    } \
    FUNCTION S clamp_##S(Fault *fault, S a, S low, S high) { \
        if (!(low <= high)) fail(fault, BAD_ARGUMENT); \
        return a < low ? low : a > high ? high : a; \
    }

#define BITS(S) \
    BINARY(bitand, S, a & b) BINARY(bitor, S, a | b) BINARY(bitxor, S, a ^ b) \
    FUNCTION S from_bits_##S(u64 bits) { return (S)bits; }

// U is the unsigned twin of S. Arithmetic is done in W, which is unsigned and never widens.
#define WIDTH(S) (8 * sizeof(S))
#define LEAST(S) ((S)((S)-1 < 0 ? 1UL << (WIDTH(S) - 1) : 0))
#define GREATEST(S) ((S)(~0UL >> (64 - WIDTH(S) + ((S)-1 < 0))))
#define INTEGER(S, U, I, W) \
    SCALAR(S, (U)(a ^ LEAST(S))) BITS(S) UNARY(not, S, ~a) \
    BINARY(add, S, (W)a + (W)b) BINARY(sub, S, (W)a - (W)b) BINARY(mul, S, (W)a * (W)b) \
    UNARY(neg, S, -(W)a) UNARY(abs, S, a < 0 ? -(W)a : a) UNARY(signum, S, (a > 0) - (a < 0)) \
    OF2(shl, S, u32, S, (W)a << b % WIDTH(S)) OF2(shr, S, u32, S, a >> b % WIDTH(S)) \
    BINARY(min, S, a < b ? a : b) BINARY(max, S, a < b ? b : a) \
    BINARY(minimum, S, a < b ? a : b) BINARY(maximum, S, a < b ? b : a) \
    FUNCTION S divisor_##S(Fault *fault, S a, S b) { \
        bool overflows = LEAST(S) && a == LEAST(S) && b == (S)-1; \
        if (!b || overflows) fail(fault, b ? DIVISION_OVERFLOW : DIVISION_BY_ZERO); \
        return !b || overflows ? 1 : b; \
    } \
    BINARY(div, S, a / divisor_##S(fault, a, b)) BINARY(rem, S, a % divisor_##S(fault, a, b)) \
    BINARY(div_euclid, S, div_##S(fault, a, b) - (rem_##S(fault, a, b) < 0 ? signum_##S(fault, b) : 0)) \
    BINARY(rem_euclid, S, (W)rem_##S(fault, a, b) + (rem_##S(fault, a, b) < 0 ? (W)abs_##S(fault, b) : 0)) \
    BINARY(div_ceil, S, div_##S(fault, a, b) + (signum_##S(fault, rem_##S(fault, a, b)) * signum_##S(fault, b) > 0)) \
    FUNCTION S pow_##S(Fault *fault, S a, u32 exponent) { \
        W power = 1; \
        for (W base = a; exponent; exponent /= 2, base *= base) power *= exponent % 2 ? base : 1; \
        return power; \
    } \
    FUNCTION S isqrt_##S(Fault *fault, S a) { \
        if (a < 0) fail(fault, BAD_ARGUMENT); \
        W root = 0; \
        for (W bit = (W)1 << (WIDTH(S) / 2 - 1); bit; bit /= 2) \
            root += (root + bit) * (root + bit) <= (U)a ? bit : 0; \
        return root; \
    } \
    FUNCTION S reversed_##S(S a, uint bits) { \
        W reversed = 0; \
        for (uint at = 0; at < WIDTH(S); at += bits) reversed = reversed << bits | (W)a >> at & ((1 << bits) - 1); \
        return reversed; \
    } \
    BINARY(wrapping_add, S, add_##S(fault, a, b)) BINARY(wrapping_sub, S, sub_##S(fault, a, b)) \
    BINARY(wrapping_mul, S, mul_##S(fault, a, b)) OF2(wrapping_pow, S, u32, S, pow_##S(fault, a, b)) \
    UNARY(wrapping_neg, S, neg_##S(fault, a)) UNARY(wrapping_abs, S, abs_##S(fault, a)) \
    OF2(wrapping_shl, S, u32, S, shl_##S(fault, a, b)) OF2(wrapping_shr, S, u32, S, shr_##S(fault, a, b)) \
    BINARY(saturating_add, S, b < 0 ? (a < LEAST(S) - b ? LEAST(S) : a + b) : a > GREATEST(S) - b ? GREATEST(S) : a + b) \
    BINARY(saturating_sub, S, b < 0 ? (a > GREATEST(S) + b ? GREATEST(S) : a - b) : a < LEAST(S) + b ? LEAST(S) : a - b) \
    OF1(unsigned_abs, S, U, abs_##S(fault, a)) OF2(abs_diff, S, S, U, a < b ? (W)b - (W)a : (W)a - (W)b) \
    FUNCTION S saturating_mul_##S(Fault *fault, S a, S b) { \
        S limit = (a < 0) != (b < 0) ? LEAST(S) : GREATEST(S); \
        U x = unsigned_abs_##S(fault, a), y = unsigned_abs_##S(fault, b); \
        return y && x > (U)limit / y ? limit : mul_##S(fault, a, b); \
    } \
    OF1(count_ones, S, u32, popcount((U)a)) OF1(count_zeros, S, u32, popcount((U)~a)) \
    OF1(leading_zeros, S, u32, clz((U)a)) OF1(leading_ones, S, u32, clz((U)~a)) \
    OF1(trailing_zeros, S, u32, popcount((U)(~a & ((W)a - 1)))) OF1(trailing_ones, S, u32, trailing_zeros_##S(fault, ~a)) \
    OF1(ilog2, S, u32, a > 0 ? WIDTH(S) - 1 - clz((U)a) : (fail(fault, BAD_ARGUMENT), 0)) \
    OF2(rotate_left, S, u32, S, (W)(U)a << b % WIDTH(S) | (W)(U)a >> -b % WIDTH(S)) \
    OF2(rotate_right, S, u32, S, rotate_left_##S(fault, a, -b)) \
    UNARY(swap_bytes, S, reversed_##S(a, 8)) UNARY(reverse_bits, S, reversed_##S(a, 1)) \
    OF1(is_power_of_two, S, b8, popcount((U)a) == 1) TEST(is_multiple_of, S, b ? (U)a % (U)b == 0 : a == 0) \
    OF1(is_positive, S, b8, a > 0) OF1(is_negative, S, b8, a < 0) \
    OF1(cast_signed, S, I, a) OF1(cast_unsigned, S, U, a)

// Only carried and compared.
#define WIDE(S, H) \
    typedef struct __attribute__((aligned(16))) { u64 low; H high; } S; \
    FUNCTION int total_order_##S(S a, S b) { \
        return a.high != b.high ? (a.high < b.high ? -1 : 1) : a.low < b.low ? -1 : a.low != b.low; \
    } \
    FUNCTION int partial_order_##S(S a, S b) { return total_order_##S(a, b); } \
    COMPARISONS(S)

#define SAME(name, S) FUNCTION S name##_##S(Fault *fault, S a) { return name(a); }
#define FLOAT(S, C, U, I, PI) \
    typedef C S; \
    FUNCTION U bits_##S(S a) { return ((union { S value; U bits; }){a}).bits; } \
    FUNCTION S from_bits_##S(U bits) { return ((union { U bits; S value; }){bits}).value; } \
    SCALAR(S, (U)(bits_##S(a) ^ ((I)bits_##S(a) >> (WIDTH(S) - 1) | LEAST(I)))) \
    BINARY(add, S, a + b) BINARY(sub, S, a - b) BINARY(mul, S, a * b) BINARY(div, S, a / b) \
    BINARY(rem, S, fmod(a, b)) UNARY(neg, S, -a) UNARY(abs, S, fabs(a)) UNARY(recip, S, 1 / a) \
    BINARY(min, S, b < a || a != a ? b : a) BINARY(max, S, b > a || a != a ? b : a) \
    BINARY(minimum, S, from_bits_##S(bits_##S(a < b ? a : b) | bits_##S(b < a ? b : a))) \
    BINARY(maximum, S, -minimum_##S(fault, -a, -b)) \
    UNARY(signum, S, a != a ? a : copysign((S)1, a)) BINARY(copysign, S, copysign(a, b)) \
    BINARY(div_euclid, S, fmod(a, b) < 0 ? trunc(a / b) - (b > 0 ? 1 : -1) : trunc(a / b)) \
    BINARY(rem_euclid, S, fmod(a, b) < 0 ? fmod(a, b) + fabs(b) : fmod(a, b)) \
    SAME(sqrt, S) SAME(cbrt, S) SAME(exp, S) SAME(exp2, S) SAME(log2, S) SAME(log10, S) \
    SAME(sin, S) SAME(cos, S) SAME(tan, S) SAME(asin, S) SAME(acos, S) SAME(atan, S) \
    SAME(sinh, S) SAME(cosh, S) SAME(tanh, S) SAME(asinh, S) SAME(acosh, S) SAME(atanh, S) \
    SAME(floor, S) SAME(ceil, S) SAME(round, S) SAME(trunc, S) \
    UNARY(round_ties_even, S, rint(a)) UNARY(fract, S, a - trunc(a)) \
    UNARY(exp_m1, S, expm1(a)) UNARY(ln, S, log(a)) UNARY(ln_1p, S, log1p(a)) BINARY(log, S, log(a) / log(b)) \
    BINARY(powf, S, pow(a, b)) BINARY(hypot, S, hypot(a, b)) BINARY(atan2, S, atan2(a, b)) \
    UNARY(to_degrees, S, a * DEGREES_##S) UNARY(to_radians, S, a * (PI / 180)) OF1(to_bits, S, U, bits_##S(a)) \
    FUNCTION S mul_add_##S(Fault *fault, S a, S b, S c) { return fma(a, b, c); } \
    FUNCTION S powi_##S(Fault *fault, S a, i32 exponent) { \
        S power = 1; \
        for (u32 rest = exponent < 0 ? -(u32)exponent : exponent; rest; rest /= 2, a *= a) power *= rest % 2 ? a : 1; \
        return exponent < 0 ? 1 / power : power; \
    } \
    OF1(is_nan, S, b8, a != a) OF1(is_finite, S, b8, fabs(a) < INFINITY) OF1(is_infinite, S, b8, fabs(a) == INFINITY) \
    OF1(is_normal, S, b8, isnormal(a) != 0) \
    OF1(is_sign_positive, S, b8, (I)bits_##S(a) >= 0) OF1(is_sign_negative, S, b8, (I)bits_##S(a) < 0)

#define DEGREES_f32 57.29577951308232f
#define DEGREES_f64 (180 / M_PI)

#define DECLARE_b8 SCALAR(b8, a) BITS(b8) UNARY(not, b8, !a)
#define DECLARE_u8 INTEGER(u8, u8, i8, u32)
#define DECLARE_i8 INTEGER(i8, u8, i8, u32)
#define DECLARE_u16 INTEGER(u16, u16, i16, u32)
#define DECLARE_i16 INTEGER(i16, u16, i16, u32)
#define DECLARE_u32 INTEGER(u32, u32, i32, u32)
#define DECLARE_i32 INTEGER(i32, u32, i32, u32)
#define DECLARE_u64 INTEGER(u64, u64, i64, u64)
#define DECLARE_i64 INTEGER(i64, u64, i64, u64)
#define DECLARE_u128 WIDE(u128, u64)
#define DECLARE_i128 WIDE(i128, i64)
#define DECLARE_f32 FLOAT(f32, float, u32, i32, M_PI_F)
#define DECLARE_f64 FLOAT(f64, double, u64, i64, M_PI)

// `as`. From a float to an integer, it saturates and takes NaN to 0.
#define IS_FLOAT(S) ((S)0.5f != 0)
#define CAST(From, To, a) (IS_FLOAT(From) && !IS_FLOAT(To) ? SATURATE(From, To, a) : (To)(a))
#define SATURATE(From, To, a) \
    (a != a ? (To)0 : a <= (From)LEAST(To) ? LEAST(To) : a >= (From)GREATEST(To) ? GREATEST(To) : (To)(a))

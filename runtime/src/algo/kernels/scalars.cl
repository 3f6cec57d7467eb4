// Rust's operators, as `name_type(fault, ...)`, and what the methods in `ops/methods` are written
// with. `DECLARE_type` defines those of a type.

// In a method: the receiver's type, its unsigned twin, and an unsigned type that C never widens.
#define Self _1
#define Unsigned OF(Unsigned, Self)
#define Word OF(Word, Self)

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
    }

#define BITS(S) \
    BINARY(bitand, S, a & b) BINARY(bitor, S, a | b) BINARY(bitxor, S, a ^ b) \
    FUNCTION S from_bits_##S(u64 bits) { return (S)bits; }

#define POWER(S, W) \
    FUNCTION S power_##S(S a, u32 exponent) { \
        W power = 1; \
        for (W base = a; exponent; exponent /= 2, base *= base) power *= exponent % 2 ? base : 1; \
        return power; \
    }

// U is the unsigned twin of S. Arithmetic is done in W, which is unsigned and never widens.
#define WIDTH(S) (8 * sizeof(S))
#define LEAST(S) ((S)((S)-1 < 0 ? 1UL << (WIDTH(S) - 1) : 0))
#define GREATEST(S) ((S)(~0UL >> (64 - WIDTH(S) + ((S)-1 < 0))))
#define INTEGER(S, U, W) \
    typedef U Unsigned_##S; \
    typedef W Word_##S; \
    SCALAR(S, (U)(a ^ LEAST(S))) BITS(S) POWER(S, W) UNARY(not, S, ~a) UNARY(neg, S, -(W)a) \
    BINARY(add, S, (W)a + (W)b) BINARY(sub, S, (W)a - (W)b) BINARY(mul, S, (W)a * (W)b) \
    BINARY(minimum, S, a < b ? a : b) BINARY(maximum, S, a < b ? b : a) \
    FUNCTION S shl_##S(Fault *fault, S a, u32 bits) { return (W)a << bits % WIDTH(S); } \
    FUNCTION S shr_##S(Fault *fault, S a, u32 bits) { return SHRUNK((S)(a >> bits % WIDTH(S))); } \
    FUNCTION S divisor_##S(Fault *fault, S a, S b) { \
        bool overflows = LEAST(S) && a == LEAST(S) && b == (S)-1; \
        if (!b || overflows) fail(fault, b ? DIVISION_OVERFLOW : DIVISION_BY_ZERO); \
        return !b || overflows ? 1 : b; \
    } \
    BINARY(div, S, SHRUNK((S)(a / divisor_##S(fault, a, b)))) BINARY(rem, S, a % divisor_##S(fault, a, b)) \
    BINARY(quotient, S, div_##S(fault, a, b)) \
    FUNCTION S magnitude_##S(S a) { return a < 0 ? -(W)a : a; } \
    FUNCTION S product_up_to_##S(S a, S b, S limit) { \
        U x = magnitude_##S(a), y = magnitude_##S(b); \
        return y && x > (U)limit / y ? limit : (S)((W)a * (W)b); \
    } \
    FUNCTION S root_##S(S a) { \
        W root = 0; \
        for (W bit = (W)1 << (WIDTH(S) / 2 - 1); bit; bit /= 2) \
            root += (root + bit) * (root + bit) <= (U)a ? bit : 0; \
        return root; \
    } \
    FUNCTION S reversed_##S(S a, uint bits) { \
        W reversed = 0; \
        for (uint at = 0; at < WIDTH(S); at += bits) reversed = reversed << bits | (W)a >> at & ((1 << bits) - 1); \
        return reversed; \
    }

// Only carried and compared.
#define WIDE(S, H) \
    typedef struct __attribute__((aligned(16))) { u64 low; H high; } S; \
    FUNCTION int total_order_##S(S a, S b) { \
        return a.high != b.high ? (a.high < b.high ? -1 : 1) : a.low < b.low ? -1 : a.low != b.low; \
    } \
    FUNCTION int partial_order_##S(S a, S b) { return total_order_##S(a, b); } \
    COMPARISONS(S)

#define FLOAT(S, C, U, I) \
    typedef C S; \
    FUNCTION U bits_##S(S a) { union { S value; U bits; } both = {a}; return both.bits; } \
    FUNCTION S from_bits_##S(U bits) { union { U bits; S value; } both = {bits}; return both.value; } \
    SCALAR(S, (U)(bits_##S(a) ^ ((I)bits_##S(a) >> (WIDTH(S) - 1) | LEAST(I)))) \
    BINARY(add, S, a + b) BINARY(sub, S, a - b) BINARY(mul, S, a * b) BINARY(div, S, a / b) \
    BINARY(rem, S, fmod(a, b)) UNARY(neg, S, -a) BINARY(quotient, S, trunc(a / b)) POWER(S, S) \
    BINARY(minimum, S, from_bits_##S(bits_##S(a < b ? a : b) | bits_##S(b < a ? b : a))) \
    BINARY(maximum, S, -minimum_##S(fault, -a, -b)) \
    FUNCTION S magnitude_##S(S a) { return fabs(a); }

#define PI_f32 M_PI_F
#define PI_f64 M_PI
#define DEGREES_f32 57.29577951308232f
#define DEGREES_f64 (180 / M_PI)

#define DECLARE_b8 SCALAR(b8, a) BITS(b8) UNARY(not, b8, !a)
#define DECLARE_u8 INTEGER(u8, u8, u32)
#define DECLARE_i8 INTEGER(i8, u8, u32)
#define DECLARE_u16 INTEGER(u16, u16, u32)
#define DECLARE_i16 INTEGER(i16, u16, u32)
#define DECLARE_u32 INTEGER(u32, u32, u32)
#define DECLARE_i32 INTEGER(i32, u32, u32)
#define DECLARE_u64 INTEGER(u64, u64, u64)
#define DECLARE_i64 INTEGER(i64, u64, u64)
#define DECLARE_u128 WIDE(u128, u64)
#define DECLARE_i128 WIDE(i128, i64)
#define DECLARE_f32 FLOAT(f32, float, u32, i32)
#define DECLARE_f64 FLOAT(f64, double, u64, i64)

// `as`. From a float to an integer, it saturates and takes NaN to 0.
#define IS_FLOAT(S) ((S)0.5f != 0)
#define CAST(From, To, a) (IS_FLOAT(From) && !IS_FLOAT(To) ? SATURATE(From, To, a) : (To)(a))
#define SATURATE(From, To, a) \
    (a != a ? (To)0 : a <= (From)LEAST(To) ? LEAST(To) : a >= (From)GREATEST(To) ? GREATEST(To) : (To)(a))

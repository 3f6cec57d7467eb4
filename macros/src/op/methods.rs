//! The methods of numbers that devices have too.

/// How the host runs a method.
#[derive(Clone, Copy)]
pub enum Method {
    /// As it stands, on a receiver that this function of the runtime accepts.
    Plain { receiver: &'static str },
    /// Through the runtime's function of its name, which wraps as a release build does.
    Wrapping,
    /// Through the runtime's function of its name, which returns a fault in place of a panic.
    Fallible,
}

const METHODS: [(Method, &str); 5] = [
    (Method::Plain { receiver: "number" }, "min max signum"),
    (
        Method::Plain { receiver: "integer" },
        "wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_abs wrapping_pow \
         wrapping_shl wrapping_shr saturating_add saturating_sub saturating_mul abs_diff \
         unsigned_abs count_ones count_zeros leading_zeros trailing_zeros leading_ones \
         trailing_ones rotate_left rotate_right swap_bytes reverse_bits is_power_of_two \
         is_multiple_of is_positive is_negative cast_signed cast_unsigned",
    ),
    (
        Method::Plain { receiver: "float" },
        "sqrt cbrt exp exp2 exp_m1 ln ln_1p log log2 log10 powf powi hypot recip mul_add \
         sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh \
         floor ceil round round_ties_even trunc fract copysign to_degrees to_radians to_bits \
         is_nan is_finite is_infinite is_normal is_sign_positive is_sign_negative",
    ),
    (Method::Wrapping, "abs pow"),
    (Method::Fallible, "clamp div_euclid rem_euclid div_ceil ilog2 isqrt"),
];

pub fn find(name: &str) -> Option<Method> {
    let lists = |names: &str| names.split_whitespace().any(|known| known == name);
    METHODS.iter().find(|(_, names)| lists(names)).map(|&(method, _)| method)
}

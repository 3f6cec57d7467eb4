//! Methods, operators, generic functions and shorthands in ops, each held to plain Rust.

use std::ops::{Add, AddAssign, Mul, Neg};

use hetero::ops::{Float, Max, Sum};
use hetero::vector::{Float3, Float4, Half, Int2};
use hetero::{ErrorKind, algo, device_fn, op};

use crate::support::pairs;

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Pair<T> {
    x: T,
    y: T,
}

#[device_fn]
impl Pair<i32> {
    const LIMIT: i32 = 5;

    fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    #[allow(clippy::explicit_auto_deref, reason = "both forms are tested")]
    fn dot(&self, other: &Self) -> i32 {
        self.x * other.x + (*other).y * self.y
    }

    fn bump(&mut self, by: i32) -> bool {
        if self.x > Self::LIMIT {
            *self = Self::new(0, self.y);
            return true;
        }
        self.x += by;
        false
    }

    fn flip(&mut self) {
        (self.x, self.y) = (self.y, self.x);
    }

    fn max(mut self, other: Self) -> i32 {
        self.flip();
        self.x.max(other.x)
    }

    #[cfg(any())]
    fn absent(self) -> String {
        String::new()
    }
}

#[device_fn]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Pair { x: self.x + other.x, y: self.y + other.y }
    }
}

#[device_fn]
impl AddAssign<i32> for Pair<i32> {
    fn add_assign(&mut self, other: i32) {
        self.y += other;
    }
}

#[device_fn]
impl Mul<Pair<i32>> for i32 {
    type Output = Pair<i32>;

    fn mul(self, it: Pair<i32>) -> Pair<i32> {
        Pair::new(self * it.x, self * it.y)
    }
}

#[device_fn]
impl Neg for Pair<i32> {
    type Output = Self;

    fn neg(self) -> Self {
        -1 * self
    }
}

#[device_fn]
impl From<u8> for Pair<i32> {
    fn from(both: u8) -> Self {
        Self::new(both.into(), i32::from(both))
    }
}

#[test]
fn methods_and_operators() {
    as_in_rust!(pairs(&[-3, 0, 4, 9], &[1, 7]), |(a, b): (i32, i32)| {
        let (mut p, mut row) = (Pair::new(a, b), [Pair::from(1_u8), 2_u8.into()]);
        let wrapped = p.bump(p.dot(&p) % 7) | p.bump(2);
        row[(b % 2) as usize].bump(a);
        row[0].flip();
        p += a;
        let sum = -p + 3 * row[1] + row[0];
        let copied = p.max({
            p.flip();
            p
        });
        (sum, wrapped, copied, Pair::new(a, 1).bump(1), Pair::dot(&p, &sum))
    });
}

#[device_fn]
fn length<T: Float>(x: T, y: T) -> T {
    (x * x + y * y).sqrt() * T::from(0.5) + T::from(0.25)
}

#[device_fn]
#[allow(clippy::needless_range_loop, reason = "an op loops over ranges")]
fn largest<T: PartialOrd + Copy, const N: usize>(values: &[T; N]) -> T {
    let mut best = values[0];
    for i in 1..N {
        best = if values[i] > best { values[i] } else { best };
    }
    best
}

#[device_fn]
impl<T: Float> Pair<T> {
    fn scale(&mut self, by: T) -> T {
        *self = Pair { x: self.x * by, y: self.y * by };
        length(self.x, self.y)
    }
}

#[test]
fn generic_functions() {
    assert_eq!(length(3.0_f64, 4.0), 2.75);
    as_in_rust!([1.0, -2.0, 8.0], |it: f32| {
        let mut pair = Pair { x: 3.0, y: 4.0 };
        let halved = pair.scale(it);
        (halved, pair + pair, length::<f32>(0.0, it), largest(&[it, 2.0]), largest(&[1_u8, 9, 3]))
    });
}

#[device_fn]
fn tenth<T: Float>(x: T) -> T {
    x * T::from_f64(0.1)
}

#[test]
fn generic_functions_of_doubles() {
    as_in_rust!([1.0, -3.0], |it: f64| (tenth(it), tenth(it as f32)));
}

#[test]
fn a_function_that_calls_itself_is_an_error_on_a_device() {
    #[hetero::datatype]
    struct Count(u32);

    #[device_fn]
    impl Count {
        fn fibonacci(self) -> u32 {
            if self.0 < 2 {
                self.0
            } else {
                Count(self.0 - 1).fibonacci() + Count(self.0 - 2).fibonacci()
            }
        }
    }
    let [on_host, on_device] =
        in_each_place!(a = [10] => algo::for_each(a, op!(|it| Count(it).fibonacci())));
    assert_eq!(on_host.1, [55]);
    assert!(on_device.0.unwrap_err().to_string().contains("calls itself"));
}

#[test]
fn shorthands() {
    #[hetero::datatype]
    struct Both(u8, u8);

    as_in_rust!(pairs(&[0, 3, 9, 10, 200], &[1, 5]), |(mut a, mut b): (u8, u8)| {
        let (mut row, mut pair) = ([0; 2], Pair { x: 0, y: 0 });
        (a, b) = (b, a);
        [row[1], row[0]] = [a, b];
        (Both(pair.y, _), Pair { x: row[0], .. }) = (Both(row[0], 0), Pair { x: 7, y: 8 });
        _ = a;
        #[cfg(any())]
        let a = missing();
        #[cfg(test)]
        for step in 0..=9 {
            pair.x += step;
        }
        assert!(a > 0 && a != 4);
        assert_ne!(a, 2, "it is {a}");
        debug_assert!(a < 9);
        let kind = match b {
            #[cfg(any())]
            0 => 7,
            0..=9 => 1,
            10.. if cfg!(test) => 2,
            _ => unreachable!(),
        };
        (row, pair, kind, (3..=9).contains(&b), (..9).contains(&b), matches!(b, 3 | 10 if a > 1))
    });
}

#[test]
fn vector_types() {
    as_in_rust!([0_usize, 1, 2], |i: usize| {
        let mut v = Float3([1.0, 2.0, 4.0]);
        v[i] += v.len() as f32;
        v *= 0.5;
        v -= Float3([1.0; 3]) / v;
        (-v + 2.0 * v - 1.0, 1.0 / v, Int2([7, -9]) / (i as i32 + 1))
    });
    let vectors = [Float4([1.0, 2.0, 3.0, 4.0]), Float4([4.0, 0.5, -1.0, 8.0])];
    let sum = Float4([5.0, 2.5, 2.0, 12.0]);
    assert_eq!(vectors.into_iter().sum::<Float4>(), sum);
    assert_eq!(both!(a = vectors => algo::reduce(&*a, Float4::default(), Sum)).0, sum);
    assert_eq!(both!(a = vectors => algo::reduce(&*a, sum - 2.0, Max)).0.0, [4.0, 2.0, 3.0, 10.0]);
    for (outcome, _) in
        in_each_place!(a = [Int2([1, 0])] => algo::for_each(a, op!(|it: Int2| 1 / it)))
    {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Fault);
    }
}

#[test]
fn halves() {
    let values =
        [0.0, -0.0, 1.0, -1.5, 0.1, 3e-6, 6.1e-5, 65519.0, 65520.0, f32::INFINITY, f32::NAN];
    as_in_rust!(values, |it: f32| {
        let half: Half = it.into();
        (Half::from_f32(it).to_bits(), half.to_f32(), f32::from(Half::from_bits(0x3c01)))
    });
}

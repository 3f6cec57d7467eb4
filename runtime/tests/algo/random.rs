//! The generator gives the published words, and the same numbers in every place.

use hetero::ops::Sum;
use hetero::random::{Random, philox};
use hetero::{algo, op};

/// The known answers of the authors' Random123 library.
#[test]
fn philox_gives_the_published_words() {
    let pi = ([0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344], [0xa409_3822, 0x299f_31d0]);
    let expected = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    let (inputs, words) =
        ([([0; 4], [0; 2]), ([!0; 4], [!0; 2]), pi], op!(|(counter, key)| philox(counter, key)));
    assert_eq!(both!(a = inputs, b = [[0; 4]; 3] => algo::transform(&*a, b, words)).2, expected);

    let mut random = Random::new(0x299f_31d0_a409_3822, 0x0370_7344_1319_8a2e);
    random.skip(4 * 0x243f_6a88 + 1);
    let block = philox([0x243f_6a88, 0, pi.0[2], pi.0[3]], pi.1);
    assert_eq!([(); 3].map(|()| random.u32()), block[1..]);
}

#[test]
fn integers_and_uniform_floats_are_the_same_bits_everywhere() {
    as_in_rust!([0, 1, 77, u64::MAX], |stream: u64| {
        let mut random = Random::new(7, stream);
        let first = (random.u32(), random.u64(), random.f32(), random.below(10));
        random.skip(stream % 7);
        (first, random.u64())
    });
}

#[test]
fn doubles_are_the_same_bits_everywhere() {
    as_in_rust!([0, 1, u64::MAX], |stream: u64| Random::new(7, stream).f64());
    let squares = op!(|stream: u64| Random::new(1, stream).normal_f64().powi(2));
    let sum = algo::reduce(algo::map(algo::on(&algo::Host, 0..40_000), squares), 0.0, Sum);
    assert!((sum.unwrap() / 40_000.0 - 1.0).abs() < 0.03);
}

#[test]
fn values_have_the_right_moments() {
    let moments = op!(|stream: u64| {
        let mut random = Random::new(3, stream);
        let (normal, uniform) = (random.normal_f32(), random.f32());
        [normal, normal * normal, normal.powi(4) / 3.0, uniform, 3.0 * uniform * uniform]
    });
    let streams = Vec::from_iter(0..40_000);
    for (sums, _) in
        in_each_place!(a = streams => algo::reduce(algo::map(&*a, moments), [0.0; 5], Sum))
    {
        for (sum, expected) in sums.unwrap().into_iter().zip([0.0, 1.0, 1.0, 0.5, 1.0]) {
            assert!((sum / 40_000.0 - expected).abs() < 0.05, "{sum} for {expected}");
        }
    }
}

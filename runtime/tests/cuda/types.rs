//! Structs that are defined in either language, and CUDA's vectors.

use hetero::ErrorKind::{Build, Mismatch};
use hetero::vector::{Double2, Double4, Float3, Float4, Half, Int8};
use hetero::{Device, DeviceVec};

use crate::support::{assert_fails, emulated, on_cuda};

#[hetero::datatype]
#[derive(Debug, PartialEq)]
#[repr(u8)]
enum Phase {
    Gas = 2,
    Solid,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
#[repr(C, packed)]
struct Tight {
    tag: u8,
    count: u64,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Parcel {
    phase: Phase,
    new: bool,
    local: usize,
    velocity: Float3,
    small: Half,
    spin: Double4,
    tight: Tight,
    lanes: Int8,
}

#[hetero::kernels("tests/cuda/kernels/types.cu")]
mod source {
    use super::{Parcel, Phase, Tight};
}

#[test]
fn a_struct_of_the_source_is_mirrored() {
    on_cuda(|device| {
        let body = source::Body {
            position: [1.0, 2.0, 3.0],
            colour: Float4([0.5; 4]),
            steps: 8_usize,
            ..Default::default()
        };
        let mut bodies = DeviceVec::from_elem(device, body, 2)?;
        // SAFETY: there is one thread for each body.
        unsafe { source::load(device)?.advance(2, &mut bodies, source::Kind::Ice, true)? };
        let (wide, row) =
            (source::double4 { w: 0.5, ..body.wide }, source::Row_short_3 { cells: [0, 0, 7] });
        let (position, kind) = ([2.0, 2.0, 3.0], source::Kind(4));
        assert_eq!(
            bodies.get(1)?,
            source::Body { is_active: true, position, wide, kind, steps: 9, row, ..body }
        );
        Ok(())
    });
}

#[test]
fn a_float3_takes_twelve_bytes() {
    on_cuda(|device| {
        let mut points = DeviceVec::from_slice(device, &[[1.0_f32; 3], [2.0; 3]])?;
        let mut halves = DeviceVec::from_elem(device, Half::from_f32(0.75), 2)?;
        let mut turned = DeviceVec::from_elem(device, Double2([4.0, 6.0]), 2)?;
        // SAFETY: there is one thread for each element.
        unsafe {
            source::load(device)?.stretch(
                2,
                &mut points,
                [2.0, 3.0, 4.0],
                &mut halves,
                &mut turned,
            )?;
        }
        assert_eq!(points.to_vec()?, [[2.0, 3.0, 4.0], [4.0, 6.0, 8.0]]);
        assert_eq!((halves.get(1)?.to_f32(), turned.get(1)?.0), (1.5, [3.0, -2.0]));
        Ok(())
    });
}

#[test]
fn a_rust_struct_is_declared_to_the_source() {
    on_cuda(|device| {
        let from = Parcel {
            phase: Phase::Gas,
            new: true,
            local: 1 << 40,
            velocity: Float3([1.0; 3]),
            small: Half::from_f32(0.5),
            spin: Double4([0.0, 0.0, 0.0, 20.0]),
            tight: Tight { tag: 1, count: 255 },
            lanes: Int8([100; 8]),
        };
        let mut to = DeviceVec::from_elem(device, from, 1)?;
        // SAFETY: one thread writes one element.
        unsafe { source::load(device)?.copy_parcel(1, from, &mut to)? };
        let (local, velocity, tight) =
            (from.local + 1, Float3([1.0, 1.0, 120.5]), Tight { tag: 1, count: 256 });
        assert_eq!(
            to.get(0)?,
            Parcel { phase: Phase::Solid, new: false, local, velocity, tight, ..from }
        );
        Ok(())
    });
}

macro_rules! by_architecture {
    ($($name:ident: $source:literal,)*) => {
        $(
            #[hetero::kernels(language = "cuda", source = "
                #if __CUDA_ARCH__ >= 800
                #define EITHER(older, newer) newer
                #else
                #define EITHER(older, newer) older
                #endif
            ", source = $source)]
            mod $name {}
        )*

        #[test]
        fn types_that_change_with_the_card_are_refused() {
            emulated(&[], || {
                $(assert_fails($name::load(&Device::new()?), Mismatch, &[stringify!($name), "in `it`"]);)*
                Ok(())
            });
        }
    };
}

by_architecture! {
    scalar: "__global__ void it(EITHER(int, float) value) {}",
    element: "__global__ void it(EITHER(int, unsigned) (*rows)[2]) {}",
    access: "__global__ void it(EITHER(const, ) int *values) {}",
    order: "struct Pair { int EITHER(a, b), EITHER(b, a); }; __global__ void it(Pair *pairs) {}",
    field: "struct In { EITHER(long, double) x[2]; }; struct Out { In in; }; __global__ void it(Out out) {}",
    variable: "__constant__ short it[EITHER(4, 8)];",
}

#[hetero::kernels(
    language = "cuda",
    source = "__global__ void large() { __shared__ volatile char room[50000]; room[threadIdx.x] = 1; }"
)]
mod greedy {}

#[test]
fn what_only_nvrtc_refuses_is_an_error_of_load() {
    on_cuda(|device| {
        assert_fails(greedy::load(device), Build, &["`greedy`", "too much shared data"]);
        Ok(())
    });
}

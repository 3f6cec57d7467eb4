//! Scalars, vectors, structs and enums, with their home in OpenCL C or in Rust.

use std::array::from_fn;

use hetero::vector::{Float3, Float8, Half, Int4, Short3, Uchar2, Ulong16};
use hetero::{Device, DeviceVec, ErrorKind, Result};
use model::{Id, Motion, Particle, Phase};
use source::{Awkward, Change, Ray};

use crate::refused;

mod model {
    use hetero::vector::Float3;

    #[hetero::datatype]
    #[derive(Debug, Default, PartialEq)]
    pub struct Motion {
        pub position: Float3,
        pub velocity: Float3,
        pub mass: f32,
    }

    #[hetero::datatype]
    #[derive(Debug, Default, PartialEq)]
    #[repr(i8)]
    pub enum Phase {
        Solid = -1,
        #[default]
        Liquid,
        Gas = 5,
    }

    #[hetero::datatype]
    #[derive(Debug, Default, PartialEq)]
    pub struct Id(pub usize);

    #[hetero::datatype]
    #[derive(Debug, Default, PartialEq)]
    pub struct Particle {
        pub is_alive: bool,
        pub motion: Motion,
        pub phase: Phase,
        pub history: [[u16; 3]; 2],
        pub local: u8,
        pub id: Id,
    }
}

#[hetero::kernels("tests/kernels/types.cl")]
mod source {
    use super::model::{Id, Motion, Particle as Body, Phase};
}

fn load() -> Result<(source::Kernels, Device)> {
    let device = Device::new()?;
    Ok((source::load(&device)?, device))
}

#[test]
fn scalars_and_vectors_arrive_whole() -> Result<()> {
    let (kernels, device) = load()?;
    let mut reals = DeviceVec::from_elem(&device, 0.0, 10)?;
    unsafe { kernels.scalars(1, -1, 255, -3, 65_535, -5, !0, -7, 1 << 40, 0.5, 0.1, &mut reals)? };
    let expected =
        [-1.0, 255.0, -3.0, 65_535.0, -5.0, 4_294_967_295.0, -7.0, 2_f64.powi(40), 0.5, 0.1];
    assert_eq!(reals.to_vec()?, expected);

    let triples = DeviceVec::from_slice(&device, &[Float3::default(), [4.0, 5.0, 6.0].into()])?;
    let (a, b, c) = (Uchar2([0, 1]), Short3([0, 0, 2]), Int4([0, 0, 0, 3]));
    let (d, e) = (Float8(from_fn(|lane| lane as f32)), Ulong16(from_fn(|lane| lane as u64)));
    let mut lanes = DeviceVec::from_elem(&device, 0, 6)?;
    unsafe { kernels.vectors(1, a, b, c, d, e, &triples, &mut lanes)? };
    assert_eq!(lanes.to_vec()?, [1, 2, 3, 7, 15, 6]);

    let mut halves = DeviceVec::from_slice(&device, &[0.25, -3.0].map(Half::from_f32))?;
    unsafe { kernels.double_halves(2, &mut halves)? };
    assert_eq!(halves.to_vec()?, [0.5, -6.0].map(Half::from_f32));
    Ok(())
}

#[test]
fn structs_and_enums_of_the_source_are_mirrored() -> Result<()> {
    let (kernels, device) = load()?;
    assert_eq!(size_of::<Ray>(), 48);
    let mut rays = DeviceVec::from_elem(&device, Ray::default(), 2)?;
    let other = Ray { direction: Float3([1.0, 2.0, 3.0]), length: 3.0, ..Ray::default() };
    unsafe { kernels.follow(1, &mut rays, other, Change::SHORTEN)? };
    assert_eq!(rays.get(1)?, Ray { origin: Float3([2.0, 4.0, 6.0]), ..Ray::default() });

    let mut all = DeviceVec::from_elem(&device, Awkward::default(), 2)?;
    unsafe { kernels.fill(1, &mut all)? };
    let Awkward { corners, tight, bits, state, spaced, r#type, self_, .. } = all.get(1)?;
    assert_eq!((corners[1].y, tight.tag, { tight.value }, bits.bytes), (4, 5, 6, [7; 4]));
    assert_eq!((state, spaced, r#type, self_), (source::Awkward_state::ON, 8, 9, 10));
    Ok(())
}

#[test]
fn rust_types_are_declared_to_the_kernel() -> Result<()> {
    let (kernels, device) = load()?;
    assert_eq!(size_of::<Motion>(), 48);
    let mut bodies = DeviceVec::from_elem(&device, Particle::default(), 2)?;
    let mut phases = DeviceVec::from_elem(&device, Phase::Liquid, 1)?;
    let motion = Motion { velocity: Float3([1.0, 2.0, 3.0]), mass: 2.0, ..Motion::default() };
    let nudge = Particle { motion, local: 3, id: Id(40), ..Particle::default() };
    unsafe { kernels.advance(1, &mut bodies, nudge, Phase::Gas, &mut phases)? };

    let expected = Particle {
        is_alive: true,
        motion: Motion { position: Float3([2.0, 4.0, 6.0]), ..Motion::default() },
        phase: Phase::Solid,
        history: [[0; 3], [0, 0, 43]],
        ..Particle::default()
    };
    assert_eq!((bodies.get(1)?, phases.get(0)?), (expected, Phase::Gas));
    Ok(())
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
#[repr(i16)]
enum Spin {
    Down = -300,
    Up = 300,
}

#[hetero::kernels(source = "
    typedef struct { float mass; Spin spins[2]; Phase phase; } Atom;
    kernel void take(Atom atom) {}
")]
mod atoms {
    use super::{Phase, Spin};
}

#[test]
fn a_mirrors_default_holds_only_variants() {
    let expected = atoms::Atom { mass: 0.0, spins: [Spin::Down; 2], phase: Phase::Liquid };
    assert_eq!(atoms::Atom::default(), expected);
}

#[test]
fn an_invalid_enum_from_a_kernel_is_an_error() -> Result<()> {
    let (kernels, device) = load()?;
    let mut phases = DeviceVec::from_elem(&device, Phase::Liquid, 1)?;
    unsafe { kernels.spoil(1, &mut phases)? };
    refused(phases.to_vec(), ErrorKind::InvalidData, &["Phase", "77"]);
    Ok(())
}

// No driver has the pair of versions that clang is given.
macro_rules! differing {
    ($name:ident, $source:literal) => {
        #[hetero::kernels(
                            source = "#if __OPENCL_VERSION__ == 300 && __OPENCL_C_VERSION__ == 200
                typedef float Real;
                #else
                typedef int Real;
                #endif",
                            source = $source,
                            options = "-cl-std=CL2.0"
                        )]
        mod $name {}
    };
}

differing!(parameter, "kernel void k(global Real *values) {}");
differing!(
    field,
    "typedef struct { Real x; } In; struct Out { In in; }; kernel void k(struct Out a) {}"
);
differing!(unseen, "kernel void k(global int *values) { *values = (Real)1; }");

#[test]
fn load_fails_if_the_device_sees_other_types() -> Result<()> {
    let device = Device::new()?;
    refused(parameter::load(&device), ErrorKind::Mismatch, &["`parameter`", "other parameters"]);
    refused(field::load(&device), ErrorKind::Mismatch, &["`field`", "layout_of_In"]);
    unseen::load(&device).map(drop)
}

#[hetero::datatype]
struct Marker;

#[hetero::datatype]
struct Marked {
    markers: [Marker; 2],
    first: u8,
    marker: Marker,
    second: u8,
}

#[hetero::kernels(source = "
    // Another type of this name would clash with an empty struct.
    typedef uchar Marker;
    kernel void subtract(Marked marked, global Marker *out) { *out = marked.second - marked.first; }
")]
mod marked {
    use super::{Marked, Marker};
}

#[test]
fn a_struct_without_data_is_not_declared() -> Result<()> {
    let device = Device::new()?;
    let mut out = DeviceVec::from_elem(&device, 0_u8, 1)?;
    let value = Marked { markers: [Marker; 2], first: 2, marker: Marker, second: 9 };
    unsafe { marked::load(&device)?.subtract(1, value, &mut out)? };
    assert_eq!(out.get(0)?, 7);
    Ok(())
}

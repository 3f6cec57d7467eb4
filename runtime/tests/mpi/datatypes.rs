//! Every kind of type arrives with its exact values.

use std::fmt::Debug;
use std::marker::PhantomData;

use hetero::mpi::c_header;
use hetero::{Comm, Datatype, Result};

use crate::support::{Record, on_both_wires, record};

/// Rank 0 sends `values`. Rank 1 receives them between two guards, which must stay as they are.
fn cross<T: Datatype + Debug + PartialEq>(comm: &Comm, values: &[T]) -> Result<()> {
    if comm.rank() == 0 {
        return comm.send(values, 1, 0);
    }
    let (guard, len) = (values[0], values.len());
    let mut buffer = vec![guard; len + 2];
    assert_eq!(comm.recv_into(&mut buffer[1..=len], 0, 0)?.len, len);
    assert_eq!(buffer, [&[guard], values, &[guard]].concat());
    Ok(())
}

/// Declares datatypes that can be compared.
macro_rules! datatypes {
    ($($item:item)*) => {$(#[hetero::datatype] #[derive(Debug, PartialEq)] $item)*};
}

#[hetero::test]
fn scalars_arrays_and_tuples(world: &Comm) -> Result<()> {
    macro_rules! extremes {
        ($($type:ty),*) => { [($(<$type>::MIN),*), ($(<$type>::MAX),*)] };
    }
    on_both_wires(world, |comm| {
        cross(comm, &extremes!(i8, i16, i32, i64, i128, isize, f32))?;
        cross(comm, &extremes!(u8, u16, u32, u64, u128, usize, f64, char))?;
        cross(comm, &[1, i128::MIN, -2])?;
        cross(comm, &[true, false, false, true])?;
        cross(comm, &['a', 'é', '\u{10ffff}'])?;
        cross(comm, &[[[(1_u8, 2.5_f64); 2]; 3], [[(3, 4.5), (5, 6.5)]; 3]])?;

        let bits = [0x7ff8_0000_dead_beef, (-0.0_f64).to_bits()];
        let received = comm.broadcast(&bits.map(|it| (0_u8, f64::from_bits(it))), 0)?;
        assert_eq!(received.iter().map(|it| it.1.to_bits()).collect::<Vec<_>>(), bits);
        Ok(())
    })
}

#[hetero::test]
fn every_repr(world: &Comm) -> Result<()> {
    datatypes! {
        #[repr(align(64))] struct Line(u8, f64);
        #[repr(align(16))] struct Vector([f32; 3]);
        #[repr(packed)] struct Tight(u8, f64);
        #[repr(C, packed(2))] struct Snug(u8, u64, bool);
        #[repr(Rust)] struct Reordered(u8, u64, u16, u8, u32);
        #[repr(transparent)] struct Wrapper(Record);
    }
    on_both_wires(world, |comm| {
        cross(comm, &[Line(1, 1.5), Line(2, 2.5), Line(3, 3.5)])?;
        cross(comm, &[0.0, 3.0, 6.0].map(|x| Vector([x, x + 1.0, x + 2.0])))?;
        cross(comm, &[Tight(1, 1.5), Tight(2, 2.5), Tight(3, 3.5)])?;
        cross(comm, &[Snug(1, 2, true), Snug(3, u64::MAX, false)])?;
        cross(comm, &[Reordered(1, 2, 3, 4, 5), Reordered(6, 7, 8, 9, 10)])?;
        cross(comm, &[Wrapper(record(1, 2)), Wrapper(record(3, 4))])
    })
}

#[hetero::test]
fn generics_nesting_aliases_and_empty_fields(world: &Comm) -> Result<()> {
    type Mass = f32;
    #[derive(Debug, PartialEq)]
    struct NotCopy;
    macro_rules! with_field {
        ($name:ident, $field:ident: $type:ty) => {
            datatypes!(
                struct $name {
                    r#type: u8,
                    $field: $type,
                }
            );
        };
    }
    with_field!(Body, mass: Mass);
    datatypes! {
        struct V3<T> { x: T, y: T, z: T }
        struct Stack<T, const N: usize>(u8, [T; N]);
        struct Unit;
        struct Marked<M>(PhantomData<M>, u8, Unit, [u64; 0], (), u16);
        struct Configured { #[cfg(any())] absent: String, present: u8 }
    }
    let marked = |n| Marked::<NotCopy>(PhantomData, n, Unit, [], (), 300);
    let deep = |n| Stack(n, [Stack(2, [(Stack(3, [record(4, n.into()); 2]), 'x')]); 3]);
    on_both_wires(world, |comm| {
        cross(comm, &[1.0_f64, 4.0].map(|x| V3 { x, y: x + 1.0, z: x + 2.0 }))?;
        cross(comm, &[1.0_f32, 4.0].map(|x| V3 { x, y: x + 1.0, z: x + 2.0 }))?;
        cross(comm, &[[1.0_f64, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
        cross(comm, &[deep(1), deep(9)])?;
        cross(comm, &[Body { r#type: 1, mass: 2.0 }, Body { r#type: 3, mass: 4.0 }])?;
        cross(comm, &[Configured { present: 1 }, Configured { present: 2 }])?;
        cross(comm, &[marked(1), marked(2)])
    })
}

#[hetero::test]
fn enums(world: &Comm) -> Result<()> {
    datatypes! {
        enum Phase { Solid, Liquid = 70_000 }
        #[repr(i8)] enum Sign { Minus = -1, Plus = 1 }
        #[repr(u64)] enum Wide { Low, High = u64::MAX }
        #[repr(u8, align(8))] enum Roomy { First, Second }
        #[repr(Rust)] enum Free { Below = -200, Above = 3 }
        #[repr(Rust)] enum Only { One }
    }
    let first = (Phase::Solid, Sign::Plus, Wide::Low, Roomy::First, Free::Above, Only::One);
    let second = (Phase::Liquid, Sign::Minus, Wide::High, Roomy::Second, Free::Below, Only::One);
    on_both_wires(world, |comm| {
        cross(comm, &[first, second])?;
        cross(comm, &[Roomy::First, Roomy::Second, Roomy::First])
    })
}

#[cfg(feature = "num-complex")]
#[hetero::test]
fn complex_numbers(world: &Comm) -> Result<()> {
    use num_complex::Complex;

    on_both_wires(world, |comm| {
        cross(comm, &[Complex::new(1.0_f32, 2.0), Complex::new(3.0, 4.0)])?;
        let sum = comm.all_reduce(Complex::new(1.5, comm.rank() as f64), hetero::ops::Sum)?;
        assert_eq!(sum, Complex::new(3.0, 1.0));
        Ok(())
    })
}

#[hetero::test]
fn an_array_of_a_million_structs_is_described_once(world: &Comm) -> Result<()> {
    #[hetero::datatype]
    struct Table<const N: usize>(u8, [(u8, u16); N]);
    const MILLION: usize = 1_000_000;

    let lines = |header: String| header.lines().count();
    assert_eq!(lines(c_header::<Table<MILLION>>()), lines(c_header::<Table<2>>()));

    on_both_wires(world, |comm| {
        let mut tables = Vec::<Table<MILLION>>::with_capacity(1);
        // SAFETY: zeros make a table, which is too large to build on the stack.
        unsafe {
            tables.as_mut_ptr().write_bytes(0, 1);
            tables.set_len(1);
        }
        if comm.rank() == 0 {
            tables[0].1[MILLION - 1] = (1, 2);
            return comm.send(&tables, 1, 0);
        }
        comm.recv_into(&mut tables, 0, 0)?;
        assert_eq!(tables[0].1[MILLION - 2..], [(0, 0), (1, 2)]);
        Ok(())
    })
}

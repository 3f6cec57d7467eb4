//! Ops that index what they borrow, and what their faults say.

use hetero::ops::{Function, Sum};
use hetero::vector::Float4;
use hetero::{Device, DeviceVec, ErrorKind, Region, Result, algo, op};

use crate::support::{DEVICE, Padded, random};

#[test]
fn each_kind_of_table_is_read() -> Result<()> {
    static SQUARES: [u32; 4] = [0, 1, 4, 9];
    struct Model<'a> {
        weights: &'a [u32; 4],
    }
    let (model, lanes) = (Model { weights: &[5, 6, 7, 8] }, Float4([1.0, 2.0, 3.0, 4.0]));
    let records = random::<Padded>(9, !0);
    let expected = Vec::from_iter((0..4).map(|i| {
        let own = records[8 - i].rest[i % 3] as u32;
        own.wrapping_add(10 + SQUARES[i] + model.weights[i] + lanes[i] as u32 + 9 + 4)
    }));
    for (_, _, _, found) in in_each_place!(records = records, offsets = [10_u32; 4], found = [0; 4] => {
        let (records, nothing) = (&*records, &*offsets);
        algo::tabulate(found, op!(|i: usize| {
            assert!(!nothing.is_empty());
            let lengths = records.len() + model.weights.len();
            let own = records[records.len() - 1 - i].rest[i % 3] as u32;
            own + offsets[i] + SQUARES[i] + model.weights[i] + lanes[i] as u32 + lengths as u32
        }))?;
    }) {
        assert_eq!(found, expected);
    }
    Ok(())
}

#[test]
fn an_op_lasts_as_long_as_what_it_borrows() -> Result<()> {
    fn look_up(table: &DeviceVec<i32>) -> impl Function<(usize,), Output = i32> {
        op!(|i: usize| table[i])
    }
    fn copied(table: [i32; 2]) -> impl Function<(usize,), Output = i32> + 'static {
        op!(|i: usize| table[i])
    }
    let mut vector = DeviceVec::from_slice(&DEVICE, &[1, 2, 3, 4])?;
    assert_eq!(algo::reduce(algo::map(algo::on(&*DEVICE, 0..4), look_up(&vector)), 0, Sum)?, 10);
    assert_eq!(algo::reduce(algo::map(algo::on(&*DEVICE, 0..2), copied([5, 6])), 0, Sum)?, 11);

    let (front, mut back) = vector.split_at_mut(2);
    algo::tabulate(&mut back, op!(|i: usize| -front[1 - i]))?;
    assert_eq!(vector.to_vec()?, [1, 2, -2, -1]);
    Ok(())
}

#[test]
fn a_table_in_another_place_is_an_error() -> Result<()> {
    let (mut on_host, mut on_device) = (vec![1], DeviceVec::from_slice(&DEVICE, &[2])?);
    let elsewhere = DeviceVec::from_slice(&Device::new()?, &[3])?;
    for (outcome, text) in [
        (algo::tabulate(&mut on_device, op!(|i: usize| on_host[i])), "a slice of the host's"),
        (algo::tabulate(&mut on_host, op!(|i: usize| on_device[i])), "a device's vector"),
        (algo::tabulate(&mut on_device, op!(|i: usize| elsewhere[i])), "another `Device`"),
    ] {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains(text), "{error}");
    }
    assert_eq!((on_host, on_device.to_vec()?), (vec![1], vec![2]));
    Ok(())
}

#[hetero::device_fn]
fn halved(it: i32) -> i32 {
    assert_eq!(it % 2, 0, "it must be even");
    it / 2
}
const LINE_OF_HALVED: u32 = line!() - 3;

#[test]
fn a_fault_names_the_call_the_expression_and_the_element() {
    let (file, mut values) = (file!(), vec![2; 700]);
    values[555] = 701;
    for (errors, ..) in in_each_place!(a = values, b = values => [
        algo::tabulate(b, op!(|i: usize| a[a[i] as usize])),
        algo::find_if(&*a, op!(|it: i32| 1 / (it - 701) > 0)).map(drop),
        algo::inclusive_scan(algo::map(&*a, op!(|it| halved(it))), b, Sum),
        algo::scatter(&*a, &*a, b),
        algo::tabulate_in(b, Region::new([7, 100]), op!(|[y, x]| 1.clamp(a[100 * y + x], 2))),
        algo::exclusive_scan(0..3, b, 0, Sum),
    ].map(|outcome| outcome.unwrap_err().to_string()))
    {
        let line = line!() - 8;
        let expected = [
            format!(
                "tabulate at {file}:#: {file}:{line}:42, for element 555: index 701 is out of range for length 700"
            ),
            format!(
                "find_if at {file}:#: {file}:{}:44, for element 555: an op divided by zero",
                line + 1
            ),
            format!(
                "inclusive_scan at {file}:#: {file}:{LINE_OF_HALVED}:5, for element 555: it must be even"
            ),
            format!(
                "scatter at {file}:#: for element 555: index 701 is out of range for length 700"
            ),
            format!(
                "tabulate_in at {file}:#: {file}:{}:68, for element 555: an op gave `clamp`",
                line + 4
            ),
            format!("exclusive_scan at {file}:#: the input has 3 elements, but the output has 700"),
        ];
        for (at, (error, expected)) in (line..).zip(errors.iter().zip(expected)) {
            assert!(
                error.starts_with(&expected.replace('#', &at.to_string())),
                "{error}\n{expected}"
            );
        }
    }
}

#[test]
fn no_index_reaches_past_a_table() {
    for wild in [5, 6, 1 << 20, 1 << 32, 1 << 62, usize::MAX - 1, usize::MAX] {
        let starts = [0, 2, wild, 3];
        for (errors, ..) in in_each_place!(starts = starts, x = [1_u32; 4], y = [0_u32; 3] => [
            algo::tabulate(y, op!(|row: usize| x[starts[row]])),
            algo::tabulate(y, op!(|row: usize| {
                let mut sum = 0;
                for at in (starts[row]..starts[row + 1]).rev() {
                    sum += x[at];
                }
                sum
            })),
            algo::tabulate(y, op!(|row: usize| {
                let mut sum = 0;
                for at in -(starts[row].min(9) as i32)..1 {
                    sum += x[at as usize];
                }
                sum
            })),
            algo::scatter_reduce(&*x, &*starts, y, Sum),
            algo::scatter_if(&*x, &*starts, algo::constant(true, 4), y),
            algo::reduce_segments(&*x, &*starts, y, 0, Sum),
        ]) {
            for error in errors.map(Result::unwrap_err) {
                let text = error.to_string();
                assert!(text.contains("out of range") || text.contains("offset 2 is"), "{text}");
            }
        }
    }
}

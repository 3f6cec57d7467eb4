//! Plain, per-item, work-group and sub-group transfers of every kind of packet.

use std::array::from_fn;
use std::fmt::Debug;

use hetero::vector::{Float3, Float8, Int4, Short2, Uchar3, Ulong16};
use hetero::{Datatype, Device, DeviceVec, ErrorKind, Grid, Pipe, Result};
use styles::Style;

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Padded {
    tag: u8,
    value: f64,
    count: u16,
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Kilobyte([u32; 256]);

#[hetero::kernels("tests/pipes/styles.cl")]
#[allow(clippy::module_inception)]
mod styles {
    use super::{Kilobyte, Padded};
}

const GROUP: usize = 16;
const PACKETS: usize = 6 * GROUP;

/// Launches a kernel in a style, or with sub-groups if there is none.
type Launch<'a, T> = &'a dyn Fn(
    Option<Style>,
    Grid,
    &mut DeviceVec<T>,
    &mut Pipe<T>,
    &mut DeviceVec<i32>,
) -> Result<()>;

/// Every packet arrives once, and one more group each way fails with no harm done.
fn check<T: Datatype + Debug + PartialEq>(
    device: &Device,
    packet: impl Fn(usize) -> T,
    [write, read]: [Launch<T>; 2],
) -> Result<()> {
    let sent: Vec<_> = (1..=PACKETS).map(&packet).collect();
    let (all, extra) = (Grid::new(PACKETS).group(GROUP), Grid::new(GROUP).group(GROUP));
    // Each style goes on where the last one stopped, which is never the start of the ring.
    let mut pipe = Pipe::new(device, PACKETS)?;
    for style in [Some(Style::PLAIN), Some(Style::PER_ITEM), Some(Style::WORK_GROUP), None] {
        let mut failures = DeviceVec::from_elem(device, 0, 1)?;
        let mut received = DeviceVec::from_elem(device, packet(0), PACKETS)?;
        let mut from = DeviceVec::from_slice(device, &sent)?;
        match write(style, all, &mut from, &mut pipe, &mut failures) {
            // A device without sub-groups has no such kernel. Intel's runtime has them.
            Err(error) if style.is_none() && error.kind() == ErrorKind::Unavailable => {
                assert!(!device.info().platform.contains("Intel"), "{error}");
                continue;
            }
            launched => launched?,
        }
        write(style, extra, &mut received, &mut pipe, &mut failures)?;
        read(style, all, &mut received, &mut pipe, &mut failures)?;
        read(style, extra, &mut received, &mut pipe, &mut failures)?;
        let received = received.to_vec()?;
        assert_eq!(failures.get(0)?, 2 * GROUP as i32, "{style:?} of {:?}", sent[0]);
        assert!(sent.iter().all(|it| received.contains(it)), "{style:?} gave {received:?}");

        write(Some(Style::PLAIN), 5.into(), &mut from, &mut pipe, &mut failures)?;
        read(Some(Style::PLAIN), 5.into(), &mut from, &mut pipe, &mut failures)?;
    }
    Ok(())
}

macro_rules! check {
    ($($write:ident $read:ident $sub_write:ident $sub_read:ident: $packet:expr;)*) => {{
        let device = Device::new()?;
        let kernels = styles::load(&device)?;
        $(check(&device, $packet, [
            &|style, grid, from, pipe, failures| match style {
                Some(style) => unsafe { kernels.$write(grid, style, from, pipe.writer(), failures) },
                None => unsafe { kernels.$sub_write(grid, from, pipe.writer(), failures) },
            },
            &|style, grid, to, pipe, failures| match style {
                Some(style) => unsafe { kernels.$read(grid, style, to, pipe.reader(), failures) },
                None => unsafe { kernels.$sub_read(grid, to, pipe.reader(), failures) },
            },
        ])?;)*
        Ok(())
    }};
}

#[test]
fn every_style_moves_every_kind_of_packet() -> Result<()> {
    check! {
        write_char read_char sub_group_write_char sub_group_read_char: |n| -(n as i8);
        write_uchar read_uchar sub_group_write_uchar sub_group_read_uchar: |n| !(n as u8);
        write_short read_short sub_group_write_short sub_group_read_short: |n| n as i16 * -300;
        write_ushort read_ushort sub_group_write_ushort sub_group_read_ushort: |n| !(n as u16);
        write_int read_int sub_group_write_int sub_group_read_int: |n| n as i32 * -70_001;
        write_uint read_uint sub_group_write_uint sub_group_read_uint: |n| !(n as u32);
        write_long read_long sub_group_write_long sub_group_read_long: |n| i64::MIN + n as i64;
        write_ulong read_ulong sub_group_write_ulong sub_group_read_ulong: |n| !(n as u64);
        write_float read_float sub_group_write_float sub_group_read_float: |n| n as f32 / 3.0;
        write_double read_double sub_group_write_double sub_group_read_double: |n| n as f64 / 3.0;
        write_short2 read_short2 sub_group_write_short2 sub_group_read_short2:
            |n| Short2(from_fn(|lane| (n + lane) as i16));
        write_uchar3 read_uchar3 sub_group_write_uchar3 sub_group_read_uchar3:
            |n| Uchar3(from_fn(|lane| (n + lane) as u8));
        write_float3 read_float3 sub_group_write_float3 sub_group_read_float3:
            |n| Float3(from_fn(|lane| (n + lane) as f32));
        write_int4 read_int4 sub_group_write_int4 sub_group_read_int4:
            |n| Int4(from_fn(|lane| (n + lane) as i32));
        write_float8 read_float8 sub_group_write_float8 sub_group_read_float8:
            |n| Float8(from_fn(|lane| (n + lane) as f32));
        write_ulong16 read_ulong16 sub_group_write_ulong16 sub_group_read_ulong16:
            |n| Ulong16(from_fn(|lane| (n + lane) as u64));
        write_Padded read_Padded sub_group_write_Padded sub_group_read_Padded:
            |n| Padded { tag: n as u8, value: n as f64 / 7.0, count: !(n as u16) };
        write_Kilobyte read_Kilobyte sub_group_write_Kilobyte sub_group_read_Kilobyte:
            |n| Kilobyte(from_fn(|word| (n + word) as u32));
    }
}

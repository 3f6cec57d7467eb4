//! Images and samplers.

use hetero::image::{
    Addressing, Filter, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d,
    Normalized, Sampler,
};
use hetero::{Device, DeviceVec, ErrorKind, Result};

use crate::refused;

#[hetero::kernels(source = "
    kernel void transpose(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(to, at.yx, read_imageui(from, at));
    }
    kernel void sample(image2d_t image, sampler_t sampler, float x, float y, global float *value) {
        *value = read_imagef(image, sampler, (float2)(x, y)).x;
    }
    constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void look_up(image3d_t volume, image1d_t table, global float *value) {
        *value = read_imagef(table, nearest, read_imagei(volume, nearest, (int4)(1, 2, 3, 0)).x).y;
    }
")]
mod source {}

#[test]
fn a_kernel_reads_one_image_and_writes_another() -> Result<()> {
    let device = Device::new()?;
    let pixel = |n: u8| [n, n + 10, n + 20, n + 30];
    let from = Image2d::from_slice(&device, &[0, 1, 2, 3, 4, 5].map(pixel), [3, 2])?;
    let mut to = Image2d::from_elem(&device, [0_u8; 4], [2, 3])?;
    unsafe { source::load(&device)?.transpose(from.size(), &from, &mut to)? };
    assert_eq!(to.to_vec()?, [0, 3, 1, 4, 2, 5].map(pixel));
    Ok(())
}

#[test]
fn samplers_filter_and_wrap() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut values) = (source::load(&device)?, DeviceVec::from_elem(&device, 0.0, 4)?);
    let image = Image2d::from_slice(&device, &[2.0_f32, 4.0], [2, 1])?;
    let samplers = [
        (Sampler::new(&device, Addressing::ClampToEdge, Filter::Linear)?, 1.0),
        (Sampler::new(&device, Addressing::ClampToEdge, Filter::Nearest)?, 9.0),
        (Sampler::new(&device, Addressing::Clamp, Filter::Nearest)?, 9.0),
        (Sampler::normalized(&device, Addressing::Repeat, Filter::Nearest)?, 1.25),
    ];
    for (index, (sampler, x)) in samplers.iter().enumerate() {
        unsafe { kernels.sample(1, &image, sampler, *x, 0.5, &mut values.slice_mut(index..))? };
    }
    assert_eq!(values.to_vec()?, [3.0, 4.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn volumes_and_rows_of_normalized_pixels() -> Result<()> {
    let device = Device::new()?;
    let mut volume = Image3d::from_elem(&device, 0_i32, [2, 3, 4])?;
    volume.copy_from_slice(&Vec::from_iter(-22..2))?;
    let table = Image1d::from_slice(&device, &[[Normalized(0_u8); 4], [Normalized(255); 4]], [2])?;
    let mut value = DeviceVec::from_elem(&device, 0.0, 1)?;
    unsafe { source::load(&device)?.look_up(1, &volume, &table, &mut value)? };
    assert_eq!((value.get(0)?, volume.to_vec()?), (1.0, Vec::from_iter(-22..2)));
    Ok(())
}

#[hetero::kernels(source = "
    kernel void flip(read_only image2d_array_t from, read_only image1d_array_t gains, write_only image2d_array_t to) {
        int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
        int4 pixel = read_imagei(from, at) * read_imagei(gains, at.xz);
        write_imagei(to, (int4)(at.xy, get_image_array_size(to) - 1 - at.z, 0), pixel);
    }
")]
mod layers {}

#[hetero::kernels(source = "
    kernel void last(read_only image1d_buffer_t row, global int *value) {
        *value = read_imagei(row, 59999).x;
    }
")]
mod long_rows {}

#[test]
fn arrays_of_images() -> Result<()> {
    let device = Device::new()?;
    let from = Image2dArray::from_slice(&device, &Vec::from_iter(1..=12), [2, 2, 3])?;
    let gains = Image1dArray::from_slice(&device, &[1, 2, 10, 20, 100, 200], [2, 3])?;
    let mut to = Image2dArray::from_elem(&device, 0, from.size())?;
    unsafe { layers::load(&device)?.flip(from.size(), &from, &gains, &mut to)? };
    assert_eq!(to.to_vec()?, [900, 2000, 1100, 2400, 50, 120, 70, 160, 1, 4, 3, 8]);
    refused(
        Image2dArray::from_elem(&device, 0, [1, 1, 1 << 30]),
        ErrorKind::Length,
        &["from 1 to"],
    );
    Ok(())
}

#[test]
fn an_image_in_a_buffer() -> Result<()> {
    let (device, pixels) = (Device::new()?, Vec::from_iter(0..60_000));
    if device.info().platform == "rusticl" {
        refused(
            Image1dBuffer::from_elem(&device, 0, [1]),
            ErrorKind::Unavailable,
            &["reads only zeros"],
        );
        return Ok(());
    }
    let (row, mut value) = (
        Image1dBuffer::from_slice(&device, &pixels, [60_000])?,
        DeviceVec::from_slice(&device, &[0])?,
    );
    unsafe { long_rows::load(&device)?.last(1, &row, &mut value)? };
    assert_eq!((value.get(0)?, row.to_vec()?), (59_999, pixels));
    Ok(())
}

#[test]
fn impossible_images_and_samplers_are_errors() -> Result<()> {
    let device = Device::new()?;
    refused(
        Image2d::from_slice(&device, &[0_u8; 5], [3, 2]),
        ErrorKind::Length,
        &["6 pixels", "5"],
    );
    refused(Image2d::from_elem(&device, 0_u8, [0, 2]), ErrorKind::Length, &["[0, 2]", "from 1 to"]);
    refused(Image3d::from_elem(&device, 0_u8, [usize::MAX; 3]), ErrorKind::Length, &["from 1 to"]);
    let repeating = Sampler::new(&device, Addressing::Repeat, Filter::Nearest);
    refused(repeating, ErrorKind::InvalidInput, &["Sampler::normalized"]);
    Ok(())
}

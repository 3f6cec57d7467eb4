//! Images and samplers.

use hetero::image::{Addressing, Filter, Image1d, Image2d, Image3d, Normalized, Sampler};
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

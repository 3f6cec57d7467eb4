//! The kernels of silx bind unchanged. `scripts/test-silx` builds this beside them.

use hetero::vector::Float2;
use hetero::{Device, DeviceVec, Grid, Local, Result};

/// Binds each program, and defines a function that loads them all and counts their kernels.
macro_rules! programs {
    ($count:ident: $($module:ident($($arguments:tt)*))*) => {
        $(#[hetero::kernels($($arguments)*)] mod $module {})*

        fn $count(device: &Device) -> Result<Vec<usize>> {
            // `Debug` quotes the name of each kernel that the device has.
            Ok(vec![$(format!("{:?}", $module::load(device)?).matches('"').count() / 2),*])
        }
    };
}

programs! {
    alone:
    addition("opencl/addition.cl")
    array_utils("opencl/array_utils.cl")
    backproj("opencl/backproj.cl")
    backproj_helper("opencl/backproj_helper.cl")
    bitonic("opencl/bitonic.cl")
    bitshuffle_lz4("opencl/codec/bitshuffle_lz4.cl")
    byte_offset("opencl/codec/byte_offset.cl")
    convolution("opencl/convolution.cl")
    cast("opencl/image/cast.cl")
    histogram("opencl/image/histogram.cl")
    map("opencl/image/map.cl")
    max_min("opencl/image/max_min.cl")
    linalg("opencl/linalg.cl")
    proj("opencl/proj.cl")
    sift_addition("opencl/sift/addition.cl")
    sift_convolution("opencl/sift/convolution.cl")
    gaussian("opencl/sift/gaussian.cl")
    interpolation("opencl/sift/interpolation.cl")
    sift_preprocess("opencl/sift/preprocess.cl")
    reductions("opencl/sift/reductions.cl")
    transform("opencl/sift/transform.cl")
}

programs! {
    combined:
    medfilt("opencl/bitonic.cl", "opencl/medfilt.cl")
    preprocess("opencl/preprocess.cl", define(NIMAGE = 64), include = ["."])
    sparse("opencl/sparse.cl", define(IMAGE_WIDTH = 8, DTYPE = "float", IDX_DTYPE = "int"))
    textures("opencl/convolution_textures.cl", define(IMAGE_DIMS = 3, FILTER_DIMS = 3))
    algebra("opencl/sift/sift.cl", "opencl/sift/algebra.cl")
    descriptor("opencl/sift/sift.cl", "opencl/sift/descriptor_gpu2.cl")
    image("opencl/sift/sift.cl", "opencl/sift/image.cl")
    matching("opencl/sift/sift.cl", "opencl/sift/matching_gpu.cl")
    orientation("opencl/sift/sift.cl", "opencl/sift/orientation_gpu.cl")
}

const WIDTH: usize = 12;
const HEIGHT: usize = 9;

fn pixel(x: usize, y: usize) -> f32 {
    ((x.min(WIDTH - 1) * 37 + y.min(HEIGHT - 1) * 101).pow(2) % 251) as f32
}

fn picture<T>(pixel: impl Fn(usize, usize) -> T) -> Vec<T> {
    (0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, index / WIDTH)).collect()
}

/// Of the nine pixels around, where those of the edge go on outside.
fn median(x: usize, y: usize) -> f32 {
    let near =
        |index: usize| pixel((x + index % 3).saturating_sub(1), (y + index / 3).saturating_sub(1));
    let mut window: [f32; 9] = std::array::from_fn(near);
    window.sort_by(f32::total_cmp);
    window[4]
}

fn run_three(device: &Device) -> Result<()> {
    let (width, height, len) = (WIDTH as i32, HEIGHT as i32, WIDTH * HEIGHT);
    let mut input = DeviceVec::from_slice(device, &picture(pixel))?;
    let mut output = DeviceVec::from_elem(device, 0.0, len)?;
    let mut slopes = DeviceVec::from_elem(device, Float2::default(), len)?;

    let [mut a, mut b] = input.aliased();
    // SAFETY: every buffer holds `len` elements.
    unsafe { addition::load(device)?.addition(len, &mut a, &mut b, &mut output, len as i32)? };
    assert_eq!(output.to_vec()?, picture(|x, y| 2.0 * pixel(x, y)));

    let kernels = linalg::load(device)?;
    // SAFETY: as above.
    unsafe { kernels.kern_gradient2D([WIDTH, HEIGHT], &mut input, &mut slopes, width, height)? };
    let slope = |x, y| Float2([pixel(x, y + 1), pixel(x + 1, y)].map(|next| next - pixel(x, y)));
    assert_eq!(slopes.to_vec()?, picture(slope));

    let (kernels, grid) = (medfilt::load(device)?, Grid::new([8, WIDTH]).group([8, 1]));
    // SAFETY: as above, and each work-item has its two vectors of local memory.
    unsafe {
        kernels.medfilt2d(grid, &mut input, &mut output, Local::new(16), 1, 1, height, width)?
    };
    assert_eq!(output.to_vec()?, picture(median));
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::new()?;
    let (alone, combined) = (alone(&device)?, combined(&device)?);
    assert_eq!((alone.len(), alone.iter().sum()), (21, 68), "{alone:?}");
    assert!(!combined.contains(&0), "{combined:?}");
    run_three(&device)?;
    println!(
        "on {device}, 68 kernels of 21 files load, as do {} kernels of {} programs with defines or several files; \
         three agree with the host",
        combined.iter().sum::<usize>(),
        combined.len()
    );
    Ok(())
}

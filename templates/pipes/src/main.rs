//! One kernel finds primes, and passes them through a pipe to another that counts them.

use hetero::{Device, DeviceVec, Pipe};

// The source is checked as this crate compiles. On a device without pipes, they are emulated.
#[hetero::kernels("kernels/primes.cl")]
mod primes {}

/// How many primes below `limit` end in each digit.
fn count_primes(device: &Device, limit: usize) -> hetero::Result<Vec<u32>> {
    let kernels = primes::load(device)?;
    let mut pipe = Pipe::<u32>::new(device, limit)?;
    let mut by_last_digit = DeviceVec::from_elem(device, 0, 10)?;
    // SAFETY: the only memory that the kernels index is the ten counts, by a digit.
    unsafe {
        kernels.find(limit, pipe.writer())?;
        kernels.tally(limit, pipe.reader(), &mut by_last_digit)?;
    }
    by_last_digit.to_vec()
}

fn main() -> hetero::Result<()> {
    let device = Device::new()?;
    let counts = count_primes(&device, 10_000)?;
    assert_eq!(counts.iter().sum::<u32>(), 1229);
    println!("checked: {device} found 1229 primes, by last digit {counts:?}");
    Ok(())
}

#[test]
fn primes_below_thirty() -> hetero::Result<()> {
    let counts = count_primes(&Device::new()?, 30)?;
    assert_eq!(counts, [0, 1, 1, 3, 0, 1, 0, 2, 0, 2]);
    Ok(())
}

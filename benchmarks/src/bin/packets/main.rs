//! Times emulated pipes beside native ones, on a device that has both.

use std::error::Error;
use std::{env, fs};

use hetero::vector::Uint16;
use hetero::{Datatype, Device, DeviceVec, Grid, Pipe};
use hetero_benchmarks::{Target, seconds, side_by_side};

#[hetero::kernels("src/bin/packets/packets.cl", define(PACKET = "uint"))]
mod words {}

#[hetero::kernels("src/bin/packets/packets.cl", define(PACKET = "uint16"))]
mod lines {}

const PACKETS: usize = 1 << 20;
const GAIN: Target = Target::AtLeast(1.0);
const MEMORY: Target = Target::AtMost(1.01);

/// Buffers for sending all packets through a pipe, and back into a vector.
struct Trip<T> {
    from: DeviceVec<T>,
    pipe: Pipe<T>,
    to: DeviceVec<T>,
}

impl<T: Datatype + Default + PartialEq> Trip<T> {
    fn new(device: &Device, packet: T) -> hetero::Result<Self> {
        let from = DeviceVec::from_elem(device, packet, PACKETS)?;
        let to = DeviceVec::from_elem(device, T::default(), PACKETS)?;
        Ok(Self { from, pipe: Pipe::new(device, PACKETS)?, to })
    }

    fn time(&mut self, launch: impl Fn(&mut Self, Grid) -> hetero::Result<()>) -> f64 {
        let grid = Grid::new(PACKETS).group(256);
        seconds(|| launch(self, grid).and_then(|()| self.to.device().finish()).expect("a launch"))
    }

    fn has_arrived(&self) -> hetero::Result<bool> {
        Ok(self.from.to_vec()? == self.to.to_vec()?)
    }
}

macro_rules! compare {
    ($devices:ident, $module:ident, $packet:expr, $($style:literal $write:ident $read:ident),*) => {
        let kernels = [$module::load(&$devices[0])?, $module::load(&$devices[1])?];
        $(
            let mut trips = [Trip::new(&$devices[0], $packet)?, Trip::new(&$devices[1], $packet)?];
            let time = |trip: &mut Trip<_>, kernels: &$module::Kernels| {
                // SAFETY: both vectors hold a packet for each work-item.
                trip.time(|trip, grid| unsafe {
                    kernels.$write(grid, &trip.from, trip.pipe.writer())?;
                    kernels.$read(grid, &mut trip.to, trip.pipe.reader())
                })
            };
            let [a, b] = &mut trips;
            let [native, emulated] =
                side_by_side(11, [&mut || time(a, &kernels[0]), &mut || time(b, &kernels[1])]);
            assert!(a.has_arrived()? && b.has_arrived()?);
            let [theirs, ours] = [&native, &emulated].map(|it| PACKETS as f64 / it.median() / 1e6);
            let (bytes, gain) = (size_of_val(&$packet), GAIN.judge(native.over(&emulated)));
            println!("{:12}{bytes:8}{ours:12.1}{theirs:12.1}{gain:>18}", $style);
        )*
    };
}

fn main() -> Result<(), Box<dyn Error>> {
    let open = |pipes| {
        // SAFETY: the first call comes before any other thread, and the second only swaps a value.
        unsafe { env::set_var("HETERO_PIPES", pipes) };
        Device::new()
    };
    let devices = [open("auto")?, open("emulated")?];
    if !devices[0].info().native_pipes {
        let help = "point OCL_ICD_VENDORS at a driver that has, such as Intel's for the CPU";
        return Err(format!("{} has no native pipes: {help}", devices[0]).into());
    }

    let ratio = resident_over_packets(&devices[1])?;
    println!("{}: million packets a second, emulated/native {GAIN}", devices[0]);
    println!("{:12}{:>8}{:>12}{:>12}{:>18}", "", "bytes", "emulated", "native", "emulated/native");
    macro_rules! styles {
        ($module:ident, $packet:expr) => {
            compare!(devices, $module, $packet,
                "plain" write_plain read_plain,
                "per item" write_per_item read_per_item,
                "work-group" write_work_group read_work_group);
        };
    }
    styles!(words, 7_u32);
    styles!(lines, Uint16([7; 16]));
    println!("memory of a full emulated pipe over its packets, {MEMORY}: {}", MEMORY.judge(ratio));
    Ok(())
}

/// How much this process grows when a pipe is made and filled, over the size of the packets.
fn resident_over_packets(device: &Device) -> Result<f64, Box<dyn Error>> {
    let resident = || -> Result<f64, Box<dyn Error>> {
        let status = device.finish().map(|()| fs::read_to_string("/proc/self/status"))??;
        let mut words = status.split_whitespace().skip_while(|word| *word != "VmRSS:");
        Ok(words.nth(1).ok_or("the system does not tell the resident size")?.parse::<f64>()?
            * 1024.0)
    };
    let (kernels, mut first) = (lines::load(device)?, Trip::new(device, Uint16([7; 16]))?);
    // SAFETY: the vector holds a packet for each work-item.
    let fill =
        |pipe: &mut Pipe<_>| unsafe { kernels.write_plain(PACKETS, &first.from, pipe.writer()) };
    fill(&mut first.pipe)?;
    let (before, mut second) = (resident()?, Pipe::new(device, PACKETS)?);
    fill(&mut second)?;
    Ok((resident()? - before) / (PACKETS * size_of::<Uint16>()) as f64)
}

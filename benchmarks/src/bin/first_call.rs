//! Times a program's first `transform` and its first `sort`, with the drivers' caches empty and full.

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::Command;

use hetero::random::Random;
use hetero::{Device, DeviceVec, algo, op};
use hetero_benchmarks::{Samples, Target, seconds};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const CASES: [(&str, Target); 2] =
    [("transform", Target::AtMost(0.6)), ("sort", Target::AtMost(1.0))];

fn main() -> Result {
    if let Some(case) = env::args().nth(1) {
        return call(&case);
    }
    for (case, target) in CASES {
        let (mut empty, mut full) = (Samples::default(), Samples::default());
        for _ in 0..7 {
            let cache = tempfile::tempdir()?;
            empty.push(time_in_new_process(case, cache.path())?);
            full.push(time_in_new_process(case, cache.path())?);
        }
        println!(
            "first {case}, seconds with an empty cache, {target}: {}",
            target.judge(empty.median())
        );
        println!("  with a full one: {:.2}", full.median());
    }
    Ok(())
}

fn time_in_new_process(case: &str, cache: &Path) -> Result<f64> {
    let caches = ["POCL_CACHE_DIR", "CUDA_CACHE_PATH", "HETERO_CACHE"].map(|name| (name, cache));
    let output = Command::new(env::current_exe()?).arg(case).envs(caches).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

fn call(case: &str) -> Result {
    let mut expected = Vec::from_iter((0..1 << 16).map(|it| Random::new(1, it).u32()));
    let device = Device::new()?;
    let input = DeviceVec::from_slice(&device, &expected)?;
    let mut output = DeviceVec::from_slice(&device, &expected)?;
    let time = seconds(|| {
        match case {
            "sort" => algo::sort(&mut output).unwrap(),
            _ => algo::transform(&input, &mut output, op!(|x: u32| x / 3)).unwrap(),
        }
        device.finish().unwrap();
    });
    match case {
        "sort" => expected.sort_unstable(),
        _ => expected.iter_mut().for_each(|x| *x /= 3),
    }
    assert!(output.to_vec()? == expected);
    println!("{time}");
    Ok(())
}

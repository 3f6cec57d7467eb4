//! Algorithms on `u32`s beside Boost.Compute, Thrust and `rayon`, and their growth with size.
//!
//! Arguments choose among the cases and `growth`, and numbers give lengths as powers of two,
//! which make a plot if there are several. A peer that does not build is left out.

mod cases;
mod peer;

use std::env;
use std::error::Error;
use std::thread::sleep;
use std::time::Duration;

use cases::{HEADLINE, OTHERS, OnDevice, OnHost};
use hetero::{Device, DeviceKind, Result};
use hetero_benchmarks::{Plot, Samples, Target, side_by_side};
use peer::{PEERS, Peer};

/// The targets hold from this length on.
const USUAL_POWER: u8 = 24;
/// Long enough for a peer's idle threads to stop spinning.
const PAUSE: Duration = Duration::from_millis(10);

fn main() -> Result<(), Box<dyn Error>> {
    let (powers, names): (Vec<_>, Vec<_>) =
        env::args().skip(1).partition(|it| it.parse::<u8>().is_ok_and(|power| power < 32));
    let chosen = |case: &&str| names.is_empty() || names.iter().any(|it| it == case);
    let device = Device::new()?;
    println!("on {device}");
    let cases = Vec::from_iter(HEADLINE.into_iter().chain(OTHERS).filter(chosen));
    let mut plot = Plot::default();
    let usual = powers.is_empty().then_some(USUAL_POWER);
    for power in powers.iter().flat_map(|it| it.parse()).chain(usual).filter(|_| !cases.is_empty())
    {
        beside_peers(&device, &cases, power, &mut plot)?;
    }
    if powers.len() > 1 {
        plot.draw("algorithms.svg")?;
    }
    if chosen(&"growth") && powers.is_empty() {
        growth(&device)?;
    }
    Ok(())
}

fn beside_peers(device: &Device, cases: &[&str], power: u8, plot: &mut Plot) -> Result<()> {
    let (len, is_cpu) = (1 << power, device.info().kind == DeviceKind::Cpu);
    let pause = || sleep(if is_cpu { PAUSE } else { Duration::ZERO });
    let wanted = PEERS.into_iter().filter(|(name, ..)| name.ends_with("CUDA") != is_cpu);
    let start =
        |it| Peer::start(it, len).inspect_err(|error| eprintln!("skipped {}: {error}", it.0)).ok();
    let mut peers = Vec::from_iter(wanted.filter_map(start));
    let (mut ours, mut rayon) = (OnDevice::new(device, len)?, is_cpu.then(|| OnHost::new(len)));

    let [copy] = side_by_side(15, [&mut || ours.run("copy").unwrap().0]);
    println!("milliseconds for 2^{power} elements; a plain copy takes {:.3}", copy.median() * 1e3);
    print!("{:14}{:>9}{:>9}", "", "hetero", "rayon");
    peers.iter().for_each(|peer| print!("{:>15}", peer.name));
    println!("  gain on Boost.Compute, then on the best peer");

    let mut gains = Vec::new();
    for case in cases {
        let mut times = vec![Samples::default(); 2 + peers.len()];
        for round in 0..=if case.starts_with("sort") { 5 } else { 15 } {
            pause();
            let (time, checksum) = ours.run(case)?;
            let in_rayon = rayon.as_mut().and_then(|it| it.run(case));
            let mut round_times = vec![time, in_rayon.unwrap_or(f64::NAN)];
            for peer in &mut peers {
                pause();
                let (time, theirs) = peer.run(case);
                assert_eq!(checksum, theirs, "hetero and {} disagree on {case}", peer.name);
                round_times.push(time);
            }
            if round > 0 {
                times.iter_mut().zip(round_times).for_each(|(samples, time)| samples.push(time));
            }
        }

        let names = ["hetero", "rayon"].into_iter().chain(peers.iter().map(|it| it.name));
        names.zip(&times).for_each(|(name, samples)| plot.add(case, name, len, samples.median()));
        print!("{case:14}");
        for (column, samples) in times.iter().enumerate() {
            let text = format!("{:.3}", samples.median() * 1e3).replace("NaN", "-");
            print!("{text:>0$}", if column < 2 { 9 } else { 15 });
        }
        let over_peers = Vec::from_iter(times[2..].iter().map(|it| it.over(&times[0])));
        if power < USUAL_POWER {
            println!();
            continue;
        }
        if peers.first().is_some_and(|it| it.name.starts_with("Boost")) {
            let least = if matches!(*case, "copy_if" | "sort") { 4.0 } else { 1.0 };
            print!("  {}", Target::AtLeast(least).judge(over_peers[0]));
        }
        let gain = over_peers.into_iter().fold(f64::NAN, f64::min);
        match HEADLINE.iter().position(|it| it == case) {
            Some(at) if !is_cpu => {
                println!(" {}", Target::AtLeast(if at < 3 { 0.95 } else { 0.8 }).judge(gain));
            }
            _ if !is_cpu => println!(" {gain:.2}"),
            _ if *case == "sort_by" => {
                let target = Target::AtMost(0.9);
                println!(
                    " {gain:.2}; time over rayon's, {target}: {}",
                    target.judge(times[0].over(&times[1]))
                );
            }
            _ => println!(" {}", Target::AtLeast(1.0).judge(gain)),
        }
        gains.extend(HEADLINE.contains(case).then_some(gain));
    }
    if is_cpu && gains.len() == HEADLINE.len() {
        let (mean, target) = (gains.iter().product::<f64>().powf(1.0 / 6.0), Target::AtLeast(2.0));
        println!(
            "geometric mean of the first six on the best peer, {target}: {}",
            target.judge(mean)
        );
    }
    Ok(())
}

fn growth(device: &Device) -> Result<()> {
    let target = Target::AtMost(1.5);
    println!("time per element at 10^8 over that at 10^7, {target}");
    let (mut small, mut large) =
        (OnDevice::new(device, 10_000_000)?, OnDevice::new(device, 100_000_000)?);
    for case in HEADLINE {
        let [small, large] = side_by_side(
            5,
            [&mut || small.run(case).unwrap().0, &mut || large.run(case).unwrap().0],
        );
        println!("{case:14}{}", target.judge(large.over(&small) / 10.0));
    }
    Ok(())
}

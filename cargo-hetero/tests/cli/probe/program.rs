//! Each rank does what the first argument says, and prints one line.

use std::os::unix::process::parent_id;
use std::time::Duration;
use std::{env, fs, io, process, thread};

use hetero::{Comm, Device, DeviceVec};

mod delays;

#[hetero::kernels("faults.cl")]
mod faults {}

fn main() {
    let task = env::args_os().nth(1).unwrap_or_default();
    if task == "early" || task == "serial" {
        // As under a launcher whose variables hetero does not know.
        // SAFETY: this is the only thread.
        unsafe { env::remove_var("OMPI_COMM_WORLD_RANK") };
        drop(hetero::span("early"));
    }
    if task != "serial" {
        hetero::mpi::run(answer);
    }
}

fn answer(world: &Comm) -> hetero::Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let word = |index: usize| arguments[index].to_str().unwrap();
    let answer = match word(0) {
        "size" | "early" => world.all_reduce(1, hetero::ops::Sum)?.to_string(),
        "arguments" => format!("{:?}", &arguments[1..]),
        "variable" => env::var(word(1)).unwrap_or_default(),
        "input" if world.rank() == 0 => io::read_to_string(io::stdin()).unwrap(),
        "input" => String::new(),
        "library" => {
            fs::read_to_string("/proc/self/maps").unwrap().contains("libmpich").to_string()
        }
        "host" => fs::read_to_string("/proc/sys/kernel/hostname").unwrap().trim().to_owned(),
        "cores" => cores(),
        "device-cores" => {
            let _open = Device::new()?;
            format!("{} {}", env::var("POCL_MAX_PTHREAD_COUNT").unwrap_or("0".into()), cores())
        }
        "addresses" => addresses(),
        "device" => Device::new()?.info().name.clone(),
        "kernel" => kernel(word(1))?,
        "delay" => delays::plant(world, word(1))?.to_string(),
        "fail" if world.rank() == 1 => panic!("on purpose"),
        "fail" => hang(),
        "exit" => process::exit(word(1).parse().unwrap()),
        "hang" => hang(),
        other => panic!("`{other}` is not a task"),
    };
    println!("{}: {answer}", world.rank());
    Ok(())
}

fn cores() -> String {
    // SAFETY: a set is an array of integers, and the size is that of the set.
    let is_allowed = |&cpu: &usize| unsafe {
        let mut set = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&set), &mut set);
        libc::CPU_ISSET(cpu, &set)
    };
    let cores = (0..libc::CPU_SETSIZE as usize).filter(is_allowed).map(|cpu| cpu.to_string());
    cores.collect::<Vec<_>>().join(" ")
}

/// The local addresses of this process's TCP sockets, as `/proc` spells them.
fn addresses() -> String {
    let files = |process: u32| -> Vec<_> {
        let entries = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
        entries.filter_map(|entry| fs::read_link(entry.path()).ok()).collect()
    };
    // MPICH's launcher leaves its own listener open in the ranks.
    let (mut open, launchers) = (files(process::id()), files(parent_id()));
    open.retain(|file| !launchers.contains(file));
    let table = fs::read_to_string("/proc/self/net/tcp").unwrap();
    let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let own = rows.filter(|row| open.contains(&format!("socket:[{}]", row[9]).into()));
    own.map(|row| &row[1][..8]).collect::<Vec<_>>().join(" ")
}

fn kernel(conduct: &str) -> hetero::Result<String> {
    let device = Device::new()?;
    let (kernels, mut cells) = (faults::load(&device)?, DeviceVec::from_elem(&device, 0, 4)?);
    // SAFETY: the faults are only ever run on a simulated device.
    unsafe {
        match conduct {
            "overrun" => kernels.number(5, &mut cells)?,
            "past_slice" => kernels.number(3, &mut cells.slice_mut(1..3))?,
            "past_length" => cells.pop().and_then(|_| kernels.number(4, &mut cells))?,
            "race" => kernels.race(4, &mut cells)?,
            _ => kernels.number(4, &mut cells)?,
        }
    }
    Ok(format!("{:?}", cells.to_vec()?))
}

/// As stubborn as a rank can be.
fn hang() -> ! {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    println!("{}", process::id());
    thread::sleep(Duration::from_secs(120));
    process::exit(0)
}

#[hetero::test(ranks = [1, 2])]
fn greets(world: &Comm) {
    let greeting = env::var("GREETING").unwrap_or_default();
    println!("{greeting} from {} of {}", world.rank(), world.size());
}

#[hetero::test]
fn hangs(_: &Comm) {
    hang();
}

#[hetero::test(ranks = 1)]
fn overruns_on_a_rank(_: &Comm) -> hetero::Result<()> {
    kernel("overrun").map(drop)
}

#[test]
fn overruns_without_ranks() -> hetero::Result<()> {
    kernel("overrun").map(drop)
}

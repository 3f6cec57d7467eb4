//! Each rank takes its own share of its host's cores. Only the rank knows what that host has, and
//! it works alike under every launcher.

use std::sync::Once;

use super::placement;
use crate::settings;

/// `cargo hetero run` sets this variable to 1, and tells the launcher to bind nothing.
pub const SHARE_CORES: &str = "HETERO_SHARE_CORES";

/// If [`SHARE_CORES`] asks for it, keeps this thread and those that it starts to the rank's share
/// of the cores, and sizes a CPU device to match. Call it before MPI or OpenCL starts.
pub fn share_cores() {
    static SHARED: Once = Once::new();
    SHARED.call_once(|| {
        if settings::text(SHARE_CORES).as_deref() == Some("1")
            && let (Some(rank), Some(ranks)) = (placement::local_rank(), placement::local_size())
            && rank < ranks
        {
            take_share(rank, ranks);
        }
    });
}

#[cfg(not(target_os = "linux"))]
fn take_share(_rank: usize, _ranks: usize) {}

#[cfg(target_os = "linux")]
fn take_share(rank: usize, ranks: usize) {
    use std::{env, fs, mem};

    // SAFETY: a set is an array of integers.
    let [mut allowed, mut own]: [libc::cpu_set_t; 2] = unsafe { mem::zeroed() };
    // SAFETY: the size is that of the set.
    if unsafe { libc::sched_getaffinity(0, size_of_val(&allowed), &mut allowed) } != 0 {
        return;
    }
    // SAFETY: each number is below the set's size.
    let is_allowed = |&cpu: &usize| unsafe { libc::CPU_ISSET(cpu, &allowed) };
    let mut cpus: Vec<_> = (0..libc::CPU_SETSIZE as usize).filter(is_allowed).collect();
    // Threads of one core, and cores of one socket, go to the same rank.
    cpus.sort_by_cached_key(|cpu| {
        ["physical_package_id", "core_id"].map(|file| {
            let id =
                fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/{file}"));
            id.ok().and_then(|id| id.trim().parse::<usize>().ok())
        })
    });

    let is_crowded = ranks > cpus.len();
    let share = &cpus[rank * cpus.len() / ranks..(rank + 1) * cpus.len() / ranks];
    if !is_crowded {
        // SAFETY: the numbers came from a set, and the size is that of the set. A refusal leaves
        // the rank unbound, which is only slower.
        unsafe {
            share.iter().for_each(|&cpu| libc::CPU_SET(cpu, &mut own));
            libc::sched_setaffinity(0, size_of_val(&own), &own);
        }
    }

    // PoCL starts a thread for every core of the machine, whatever it is bound to.
    let threads = share.len().max(1).to_string();
    let threads = ["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"].map(|name| (name, &*threads));
    let yielding = is_crowded.then_some(("OMPI_MCA_mpi_yield_when_idle", "1"));
    if fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1) {
        for (name, value) in threads.into_iter().chain(yielding) {
            if env::var_os(name).is_none() {
                // SAFETY: this is the only thread, so nothing else reads the environment.
                unsafe { env::set_var(name, value) };
            }
        }
    }
}

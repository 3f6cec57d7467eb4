//! What Linux tells of processes and their threads. Where there is no `/proc`, nothing is known.

use std::fs;

#[cfg(target_os = "linux")]
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
#[cfg(target_os = "linux")]
use nix::unistd::Pid;

pub fn parent(process: i32) -> Option<i32> {
    read(process, "status").lines().find_map(|it| it.strip_prefix("PPid:"))?.trim().parse().ok()
}

pub fn own_threads() -> impl Iterator<Item = i32> {
    let entries = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn this_thread() -> Option<i32> {
    fs::read_link("/proc/thread-self").ok()?.file_name()?.to_str()?.parse().ok()
}

pub fn name(thread: i32) -> String {
    read(thread, "comm").trim_end_matches('\n').into()
}

/// Only debuggers would notice a refusal.
pub fn rename(thread: i32, name: &str) {
    let _ = fs::write(format!("/proc/self/task/{thread}/comm"), name);
}

/// The entries of its `cmdline` or `environ`.
pub fn list(process: i32, file: &str) -> Vec<String> {
    read(process, file).split('\0').map(str::to_owned).collect()
}

/// The numbers of the cores that a thread may run on.
#[cfg(target_os = "linux")]
pub fn cores(thread: i32) -> Option<Vec<usize>> {
    // To the kernel 0 is the caller, but it is also the parent of a container's first process.
    let set = sched_getaffinity(Pid::from_raw(thread)).ok().filter(|_| thread != 0)?;
    Some((0..CpuSet::count()).filter(|&core| set.is_set(core) == Ok(true)).collect())
}

/// A refusal leaves the thread where it is, which is only slower.
#[cfg(target_os = "linux")]
pub fn bind(thread: i32, cores: &[usize]) {
    let mut set = CpuSet::new();
    let filled = cores.iter().try_for_each(|&core| set.set(core));
    let _ = filled.and_then(|()| sched_setaffinity(Pid::from_raw(thread), &set));
}

#[cfg(not(target_os = "linux"))]
pub fn cores(_: i32) -> Option<Vec<usize>> {
    None
}

#[cfg(not(target_os = "linux"))]
pub fn bind(_: i32, _: &[usize]) {}

fn read(process: i32, file: &str) -> String {
    let bytes = fs::read(format!("/proc/{process}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

//! What Linux tells of other processes. Where there is no `/proc`, nothing is known.

use std::fs;

/// `None` if the process has ended.
pub fn parent(process: i32) -> Option<i32> {
    let stat = read(process, "stat")?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|&state| state != "Z")?;
    fields.next()?.parse().ok()
}

pub fn descendants(root: i32) -> Vec<i32> {
    let processes: Vec<_> = ids("/proc").filter_map(|it| Some((it, parent(it)?))).collect();
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(next) = pending.pop() {
        let children =
            processes.iter().filter(|(_, parent)| *parent == next).map(|&(child, _)| child);
        pending.extend(children.clone());
        found.extend(children);
    }
    found
}

pub fn own_threads() -> impl Iterator<Item = i32> {
    ids("/proc/self/task")
}

/// The entries of its `cmdline` or `environ`.
pub fn list(process: i32, file: &str) -> Vec<String> {
    read(process, file).unwrap_or_default().split('\0').map(str::to_owned).collect()
}

/// The numbers of the cores that a thread may run on.
pub fn cores(thread: i32) -> Option<Vec<usize>> {
    let status = read(thread, "status")?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?;
    let range = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    Some(list.trim().split(',').filter_map(range).flatten().collect())
}

/// A refusal leaves the thread where it is, which is only slower.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn bind(thread: i32, cores: &[usize]) {
    // SAFETY: a set is an array of integers, each number is below its size, and the size given is
    // that of the set.
    #[cfg(target_os = "linux")]
    unsafe {
        let mut set = std::mem::zeroed();
        let fitting = cores.iter().filter(|&&core| core < libc::CPU_SETSIZE as usize);
        fitting.for_each(|&core| libc::CPU_SET(core, &mut set));
        libc::sched_setaffinity(thread, size_of_val(&set), &set);
    }
}

fn read(process: i32, file: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{process}/{file}")).ok()?).into_owned())
}

fn ids(folder: &str) -> impl Iterator<Item = i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

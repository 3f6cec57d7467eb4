//! Ways around the faults of particular drivers.

use super::Handle;
use crate::device::{Device, DeviceKind};
use crate::error::{Error, Result};

fn is_intels_cpu(device: &Device) -> bool {
    device.info().kind == DeviceKind::Cpu && device.info().platform.contains("Intel")
}

/// What goes in front of a program with native pipes.
pub(in crate::device) fn before_pipes(device: &Device) -> &'static str {
    if is_intels_cpu(device) { include_str!("intel_pipes.cl") } else { "" }
}

/// Intel's runtime for the CPU rings through one slot more than it allocates, and so corrupts the
/// heap. It gets a longer pipe, whose first word, the number of slots, is then lowered.
pub(in crate::device) fn create_pipe(
    device: &Device,
    packet: u32,
    capacity: u32,
) -> Result<Handle> {
    const HEADER: usize = 128;
    let (queue, slots) = (device.queue(), capacity + 1);
    if is_intels_cpu(device) {
        let pipe = queue.create_pipe(packet, slots)?;
        if pipe.memory_size()? == HEADER + slots as usize * packet as usize {
            return queue.set_first_word(&pipe, slots).map(|()| pipe);
        }
    }
    queue.create_pipe(packet, capacity)
}

/// What goes in front of a program in which `hetero_offset_{kernel}` calls `kernel`. Oclgrind gives
/// a kernel only the `local` variables of functions whose names start with its own.
pub(in crate::device) fn before_wrapping(device: &Device, kernel: &str) -> String {
    match device.info().platform.as_str() {
        "Oclgrind" => format!("#pragma redefine_extname {kernel} hetero_offset_{kernel}_wrapped\n"),
        _ => String::new(),
    }
}

/// Oclgrind cannot run all that its own optimiser or inliner makes of an op.
pub(crate) fn options_for_ops(device: &Device) -> &'static str {
    if device.info().platform == "Oclgrind" { "-cl-opt-disable -DFUNCTION=static" } else { "" }
}

/// Oclgrind's messages ignore the `#line` marks of `code`, so this applies them.
pub(in crate::device) fn with_users_lines(error: Error, code: &str) -> Error {
    let relocate = |message: &str| {
        let (line, rest) = message.strip_prefix("input.cl:")?.split_once(':')?;
        let before: Vec<_> =
            code.lines().take(line.parse::<usize>().ok()?.checked_sub(1)?).collect();
        let mut marks = before.iter().rev().enumerate();
        let (since, mark) = marks.find_map(|(at, it)| Some((at, it.strip_prefix("#line ")?)))?;
        let (first, file) = mark.split_once(' ')?;
        Some(format!("{}:{}:{rest}", file.trim_matches('"'), first.parse::<usize>().ok()? + since))
    };
    let log = error.to_string();
    let lines: Vec<_> = log.lines().map(|it| relocate(it).unwrap_or_else(|| it.into())).collect();
    Error::new(error.kind(), lines.join("\n"))
}

//! What the applications share.

use std::fs::File;
use std::io::Write;
use std::time::Instant;

/// Counts to `steps`. Rank 0 draws its progress on the terminal, if there is one, and then says
/// how long the steps took.
pub fn progress(rank: usize, steps: usize) -> impl Iterator<Item = usize> {
    const WIDTH: usize = 50;
    // A launcher puts pipes between a rank and the terminal.
    let mut terminal = File::options().write(true).open("/dev/tty").ok().filter(|_| rank == 0);
    let (start, mut drawn) = (Instant::now(), None);
    (0..=steps).filter(move |&step| {
        let done = (step * WIDTH).checked_div(steps).unwrap_or(WIDTH);
        if let Some(terminal) = terminal.as_mut().filter(|_| drawn.replace(done) != Some(done)) {
            let bar = format!("\r[{:WIDTH$}] {step}/{steps}", "=".repeat(done));
            let _ = terminal.write_all(if step < steps { bar.as_bytes() } else { b"\r\x1b[K" });
        }
        if rank == 0 && step == steps {
            eprintln!("{steps} steps took {:.4} s", start.elapsed().as_secs_f64());
        }
        step < steps
    })
}

//! The summary, for a terminal.

use std::fmt::{self, Display, Formatter};

use super::summary::{Cost, Rank, Summary};

/// How many rows a list shows.
const RANKS: usize = 32;
const COSTS: usize = 5;
const DELAYS: usize = 3;

pub fn duration(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.3} s"),
        1e-3.. => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{:.1} us", seconds * 1e6),
    }
}

/// A name cannot move the cursor, or start a line of its own.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|it| if it.is_control() { it.escape_default().to_string() } else { it.into() })
        .collect()
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        // Of many ranks, those that wait least hold the others up.
        let mut shown = Vec::from_iter(&self.ranks);
        shown.sort_by(|a, b| a.waiting.total_cmp(&b.waiting));
        if shown.len() > RANKS {
            shown.drain(RANKS / 2..shown.len() - RANKS / 2);
        }
        shown.sort_by_key(|it| it.rank);
        writeln!(f, "rank       time  computing  waiting  moving data  compiling")?;
        for rank @ Rank { time, waiting, moving, compiling, .. } in &shown {
            let whole = time.max(waiting + moving + compiling).max(f64::MIN_POSITIVE);
            let [a, b, c, d] =
                [rank.computing(), *waiting, *moving, *compiling].map(|it| 100.0 * it / whole);
            writeln!(
                f,
                "{:4} {:>10} {a:9.0}% {b:7.0}% {c:11.0}% {d:9.0}%",
                rank.rank,
                duration(*time)
            )?;
        }
        if shown.len() < self.ranks.len() {
            writeln!(f, "These {RANKS} of {} ranks waited least and most.", self.ranks.len())?;
        }
        for (at, it) in self
            .delays
            .iter()
            .take(DELAYS)
            .enumerate()
            .filter(|(_, it)| it.time >= self.delays[0].time / 10.0)
        {
            let (gap, [waited_in, late_to]) =
                (if at == 0 { "\n" } else { "" }, [&it.waited_in, &it.late_to].map(|it| plain(it)));
            writeln!(
                f,
                "{gap}Others waited {} for rank {}, longest in {waited_in}.",
                duration(it.time),
                it.rank
            )?;
            writeln!(f, "  It came late to {late_to}.")?;
        }
        for (title, costs) in [
            ("Lines", &self.lines),
            ("Kernels, by the device's time", &self.kernels),
            ("Spans", &self.spans),
        ] {
            if !costs.is_empty() {
                writeln!(f, "\n{title}:\n  all ranks     calls  slowest rank")?;
            }
            for Cost { name, place, count, time, slowest: (rank, most), .. } in
                costs.iter().take(COSTS)
            {
                let (at, slowest) = (
                    if place.is_empty() { "" } else { " at " },
                    format!("{rank}: {}", duration(*most)),
                );
                writeln!(
                    f,
                    "{:>11} {count:9}  {slowest:15} {}{at}{}",
                    duration(*time),
                    plain(name),
                    plain(place)
                )?;
            }
        }
        self.notes()
            .iter()
            .enumerate()
            .try_for_each(|(at, note)| writeln!(f, "{}{note}", if at == 0 { "\n" } else { "" }))
    }
}

impl Summary {
    fn notes(&self) -> Vec<String> {
        let stopped = self.ranks.iter().filter_map(|it| {
            Some(format!("Rank {} was stopped {}.", it.rank, plain(it.stopped.as_ref()?)))
        });
        let mut notes = Vec::from_iter(stopped.take(RANKS));
        let cuts = self.ranks.iter().filter_map(|it| it.cut);
        notes.extend(cuts.clone().min_by(f64::total_cmp).map(|first| {
            format!(
                "The timeline of {} rank(s) is cut, from {} on: raise HETERO_TRACE_LIMIT, or make room on the disk. The totals are whole, but nobody is blamed for later waits.",
                cuts.count(), duration(first)
            )
        }));
        let missing = self.job_size.saturating_sub(self.ranks.len() as u64);
        notes.extend(
            (missing > 0)
                .then(|| format!("{missing} of {} ranks left no trace here.", self.job_size)),
        );
        notes
    }
}

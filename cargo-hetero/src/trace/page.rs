//! One page that needs no other file, and no script.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::json::Slice;
use super::summary::Summary;
use super::text::{duration, plain};

/// How each page starts.
pub const START: &str =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>hetero trace</title>";
/// The pixels of a row, and of a matrix.
const ROW: usize = 18;
const MATRIX: f64 = 320.0;
/// About how many boxes are drawn. Shorter events of one kind are joined, and drawn as pale as they are sparse.
const BOXES: f64 = 200_000.0;
const FINEST: f64 = 16_000.0;
/// Beyond so many ranks, a cell of the matrix stands for several.
const CELLS: u64 = 128;
const KEY: [(&str, &str); 6] = [
    ("mpi", "MPI"),
    ("packing", "packing and copies"),
    ("compile", "compiling"),
    ("command", "algorithms and waits for the device"),
    ("kernel", "kernels"),
    ("span", "spans"),
];

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn render(summary: &Summary, events: &[Slice]) -> Result<String, fmt::Error> {
    let mut page = format!(
        "{START}\n<style>\n{}</style>\n<h1>Where the time went</h1>\n",
        include_str!("page.css")
    );
    for zoom in [1, 4, 16] {
        let checked = if zoom == 1 { " checked" } else { "" };
        write!(
            page,
            "<input type=\"radio\" name=\"zoom\" id=\"zoom{zoom}\"{checked}><label for=\"zoom{zoom}\">{zoom}×</label>"
        )?;
    }
    for (class, meaning) in KEY {
        write!(
            page,
            "<span class=\"key\"><svg><rect class=\"{class}\" width=\"100%\" height=\"100%\"/></svg>{meaning}</span> "
        )?;
    }
    timeline(&mut page, events)?;
    write!(
        page,
        "<div class=\"below\"><div><h2>Summary</h2><pre>{}</pre></div>",
        escaped(&summary.to_string())
    )?;
    matrix(&mut page, summary)?;
    Ok(page + "</div>\n</html>\n")
}

/// Short events that are drawn as one.
struct Crowd<'a> {
    first: &'a Slice<'a>,
    end: f64,
    busy: f64,
    count: usize,
}

fn timeline(page: &mut String, events: &[Slice]) -> fmt::Result {
    // A row for each track, and for each depth on it.
    let (mut rows, mut open) = (BTreeMap::<_, Vec<&Slice>>::new(), BTreeMap::<_, Vec<f64>>::new());
    for event in events.iter().filter(|it| it.ph == 'X') {
        let ends = open.entry((event.pid, event.tid)).or_default();
        while ends.pop_if(|end| *end <= event.ts + 5e-4).is_some() {}
        rows.entry((event.pid, event.tid, ends.len().min(3))).or_default().push(event);
        ends.push(event.ts + event.dur);
    }
    let is_name = |it: &&Slice| it.ph == 'M' && it.name == "thread_name";
    let names = BTreeMap::from_iter(
        events.iter().filter(is_name).map(|it| ((it.pid, it.tid), &*it.args.name)),
    );
    let cuts =
        BTreeMap::from_iter(events.iter().filter(|it| it.ph == 'i').map(|it| (it.pid, it.ts)));
    let span = events.iter().map(|it| it.ts + it.dur).fold(1e-3, f64::max);
    let (grain, height) =
        (span / (BOXES / rows.len().max(1) as f64).min(FINEST), ROW * (rows.len() + 1));
    let percent = |time: f64| 100.0 * time / span;

    let (mut labels, mut tracks) = (String::new(), String::new());
    for tick in 0..8 {
        let (x, time) = (12.5 * f64::from(tick), duration(span / 8e6 * f64::from(tick)));
        write!(
            tracks,
            "<line x1=\"{x}%\" x2=\"{x}%\" y2=\"{height}\"/><text x=\"{x}%\" dx=\"3\" y=\"12\">{time}</text>"
        )?;
    }
    let mut last_rank = None;
    for (row, (&(rank, track, depth), slices)) in (1..).zip(&rows) {
        let y = row * ROW;
        if last_rank.replace(rank) != Some(rank) {
            write!(labels, "<text y=\"{}\" font-weight=\"bold\">rank {rank}</text>", y + 13)?;
            write!(tracks, "<line x2=\"100%\" y1=\"{y}\" y2=\"{y}\"/>")?;
            if let Some(&cut) = cuts.get(&rank) {
                let x = percent(cut);
                write!(
                    tracks,
                    "<text class=\"cut\" x=\"{x:.4}%\" y=\"{}\" text-anchor=\"end\">cut here |</text>",
                    y + 13
                )?;
            }
        }
        if let (0, Some(name)) = (depth, names.get(&(rank, track))) {
            write!(labels, "<text x=\"64\" y=\"{}\">{}</text>", y + 13, escaped(name))?;
        }
        let mut crowds = BTreeMap::<&str, Vec<Crowd>>::new();
        for &slice in slices {
            let (crowds, end) = (crowds.entry(&slice.cat).or_default(), slice.ts + slice.dur);
            match crowds.last_mut().filter(|it| end - it.first.ts < grain) {
                Some(crowd) => {
                    (crowd.end, crowd.busy, crowd.count) =
                        (end, crowd.busy + slice.dur, crowd.count + 1);
                }
                None => crowds.push(Crowd { first: slice, end, busy: slice.dur, count: 1 }),
            }
        }
        for Crowd { first, end, busy, count } in crowds.into_values().flatten() {
            let width = (end - first.ts).max(grain);
            let (x, opacity, width) =
                (percent(first.ts), (busy / width).clamp(0.1, 1.0), percent(width));
            let [class, name, line] =
                [&first.cat, &first.name, &first.args.line].map(|it| escaped(&plain(it)));
            let more = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            let place = format!(
                "x=\"{x:.4}%\" y=\"{}\" width=\"{width:.4}%\" height=\"{}\"",
                y + 1,
                ROW - 2
            );
            write!(
                tracks,
                "<rect class=\"{class}\" {place} opacity=\"{opacity:.2}\"><title>{name}{more}: {}\n{line}</title></rect>",
                duration(busy / 1e6)
            )?;
            if width > 0.6 * first.name.len() as f64 {
                write!(tracks, "<svg {place}><text x=\"3\" y=\"12\">{name}</text></svg>")?;
            }
        }
        tracks.push('\n');
    }
    writeln!(
        page,
        "<div class=\"timeline\"><svg class=\"names\" height=\"{height}\">{labels}</svg>\
         <div class=\"tracks\"><svg height=\"{height}\">{tracks}</svg></div></div>"
    )
}

fn matrix(page: &mut String, Summary { job_size, traffic, .. }: &Summary) -> fmt::Result {
    let (each, mut cells) = (job_size.div_ceil(CELLS).max(1), BTreeMap::<_, u64>::new());
    for &(from, to, bytes) in traffic.iter().filter(|it| u64::from(it.1) < *job_size) {
        let cell = cells.entry([from, to].map(|it| u64::from(it) / each)).or_default();
        *cell = cell.saturating_add(bytes);
    }
    let Some(&most) = cells.values().max() else { return Ok(()) };
    let (count, size) = (job_size.div_ceil(each), MATRIX + 30.0);
    let side = MATRIX / count as f64;
    write!(
        page,
        "<div><h2>Bytes from each row's rank to each column's</h2><svg width=\"{size}\" height=\"{size}\">"
    )?;
    write!(
        page,
        "<rect x=\"30\" y=\"20\" width=\"{MATRIX}\" height=\"{MATRIX}\" fill=\"#f3f3f3\"/>"
    )?;
    for cell in (0..count).step_by(count.div_ceil(8) as usize) {
        let (middle, rank) = ((cell as f64 + 0.5) * side, cell * each);
        write!(
            page,
            "<text x=\"{}\" y=\"14\" text-anchor=\"middle\">{rank}</text><text y=\"{}\">{rank}</text>",
            middle + 30.0,
            middle + 24.0
        )?;
    }
    for ([from, to], bytes) in cells {
        let (x, y, opacity) = (
            30.0 + to as f64 * side,
            20.0 + from as f64 * side,
            0.1 + 0.9 * bytes as f64 / most.max(1) as f64,
        );
        let [from, to] = [from, to].map(|it| {
            if each == 1 {
                it.to_string()
            } else {
                format!("{} to {}", it * each, (it + 1) * each - 1)
            }
        });
        write!(
            page,
            "<rect class=\"traffic\" x=\"{x:.1}\" y=\"{y:.1}\" width=\"{side:.1}\" height=\"{side:.1}\" opacity=\"{opacity:.2}\">\
             <title>{bytes} bytes from {from}, for {to}</title></rect>"
        )?;
    }
    write!(page, "</svg>The darkest is {most} bytes.</div>")
}

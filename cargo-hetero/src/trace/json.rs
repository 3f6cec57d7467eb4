//! Chrome's trace-event format, with the summary among its metadata.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use hetero::__private::trace::{Event, Kind, NONE};
use serde::Deserialize;
use serde_json::{Value, json};

use super::summary::{Summary, VERSION};
use super::text::plain;
use super::timeline::{Timeline, is_mark};

/// How each file starts, and those of other tools do not.
pub const START: &str = "{\"traceEvents\":[\n{\"args\":{\"name\":\"rank ";
/// The first numbers of the tracks of spans and of streams. Those of threads come before.
pub const SPANS: u32 = 100_000;
pub const STREAMS: u32 = 200_000;
/// How many of a call's messages it lists.
const LISTED: usize = 16;

/// Nanoseconds, shown as the format's microseconds.
struct Micros(u64);

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

fn category(kind: Kind) -> &'static str {
    match kind {
        Kind::Packing => "packing",
        Kind::Compile => "compile",
        Kind::Algorithm => "algorithm",
        Kind::Command => "command",
        Kind::Kernel => "kernel",
        Kind::Copy => "copy",
        Kind::Span => "span",
        _ => "mpi",
    }
}

pub fn write(timeline: &Timeline, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{{\"traceEvents\":[")?;
    for index in 0..timeline.parts.len() {
        write_part(timeline, index, out)?;
    }
    let is_in_calls = |ends: &&[_; 2]| ends.iter().all(|it| timeline.around(*it).is_some());
    for (id, &[send, receive]) in timeline.links.messages.iter().filter(is_in_calls).enumerate() {
        for (at, phase) in [(send, "\"s\""), (receive, "\"f\",\"bp\":\"e\"")] {
            let (Event { track, start, .. }, rank) =
                (timeline.event(at), timeline.parts[at.0].rank);
            let (pid, tid, ts) = (rank, *track as u32 + 1, Micros(*start));
            write!(
                out,
                ",\n{{\"ph\":{phase},\"name\":\"message\",\"cat\":\"mpi\",\"id\":{id},\"pid\":{pid},\"tid\":{tid},\"ts\":{ts}}}"
            )?;
        }
    }
    writeln!(
        out,
        "\n],\"displayTimeUnit\":\"ns\",\"metadata\":{}}}",
        json!({ "hetero": VERSION, "summary": summary })
    )
}

fn write_part(timeline: &Timeline, index: usize, out: &mut impl Write) -> io::Result<()> {
    let (part, comma) = (&timeline.parts[index], if index > 0 { "," } else { "" });
    let named = |what, tid: u32, args: Value| json!({ "ph": "M", "name": what, "pid": part.rank, "tid": tid, "args": args });
    write!(
        out,
        "{comma}\n{}",
        named("process_name", 0, json!({ "name": format!("rank {}", part.rank) }))
    )?;
    write!(out, ",\n{}", named("process_sort_index", 0, json!({ "sort_index": part.rank })))?;

    // Each site's name, and its arguments up to those that vary.
    let quote = |text: &str| Value::from(text).to_string();
    let texts: HashMap<_, _> = (part.sites.iter())
        .map(|(slot, it)| {
            let detail = if it.detail.is_empty() {
                String::new()
            } else {
                format!(",\"in\":{}", quote(&it.detail))
            };
            (*slot, (quote(&it.name), format!("\"line\":{}{detail}", quote(&it.place))))
        })
        .collect();
    let mut marks = Vec::from_iter(
        (0..part.events.len())
            .filter(|&at| is_mark(part.events[at].kind))
            .filter_map(|at| Some((timeline.around((index, at))?.1, at))),
    );
    marks.sort_unstable();
    let (mut marks, mut tracks, mut lanes) = (&marks[..], BTreeSet::new(), Vec::new());
    let mut stuck = BTreeSet::new();
    for (at, event) in part.events.iter().enumerate().filter(|(_, it)| !is_mark(it.kind)) {
        let (mut start, end) = (event.start, timeline.end((index, at)));
        let tid = match event.kind {
            Kind::Span => SPANS + lane(&mut lanes, start, end),
            Kind::Kernel | Kind::Copy => STREAMS + u32::from(event.track),
            _ => u32::from(event.track) + 1,
        };
        if tid >= STREAMS && event.end == 0 {
            // Of the commands that a stream has not finished, only the first can have started.
            if !stuck.insert(tid) {
                continue;
            }
            let is_earlier = |it: &&Event| {
                matches!(it.kind, Kind::Kernel | Kind::Copy) && it.track == event.track
            };
            start = part.events[..at]
                .iter()
                .rev()
                .find(is_earlier)
                .map_or(0, |it| it.end)
                .clamp(start, end);
        }
        tracks.insert(tid);
        let ((name, fixed), cat, pid) = (&texts[&event.site], category(event.kind), part.rank);
        let (ts, dur) = (Micros(start), Micros(end - start));
        write!(
            out,
            ",\n{{\"ph\":\"X\",\"name\":{name},\"cat\":\"{cat}\",\"pid\":{pid},\"tid\":{tid},\"ts\":{ts},\"dur\":{dur},\"args\":{{{fixed}"
        )?;
        let own =
            marks.split_off(..marks.iter().take_while(|it| it.0 == at).count()).unwrap_or_default();
        let own = own.iter().map(|it| &part.events[it.1]);
        // The later meetings of a collective only repeat it.
        let own = Vec::from_iter(
            own.enumerate().filter(|(nth, it)| *nth == 0 || it.kind != Kind::Met).map(|(_, it)| it),
        );
        let write_mark = |out: &mut dyn Write, mark: &Event| {
            write!(out, "\"type\":{}", texts[&mark.site].0).and_then(|()| write_numbers(out, mark))
        };
        match own[..] {
            [] => write_numbers(out, event)?,
            [only] => out.write_all(b",").and_then(|()| write_mark(out, only))?,
            _ => {
                write!(out, ",\"count\":{},\"messages\":[", own.len())?;
                for (nth, mark) in own.iter().take(LISTED).enumerate() {
                    write!(
                        out,
                        "{}{{\"sent\":{},",
                        if nth > 0 { "," } else { "" },
                        mark.kind == Kind::Sent
                    )?;
                    write_mark(out, mark).and_then(|()| out.write_all(b"}"))?;
                }
                out.write_all(b"]")?;
            }
        }
        out.write_all(if event.end == 0 { b",\"unfinished\":true}}" } else { b"}}" })?;
    }
    if part.header.cut > 0 {
        let (pid, ts) = (part.rank, Micros(part.header.cut));
        write!(
            out,
            ",\n{{\"ph\":\"i\",\"s\":\"p\",\"name\":\"the timeline is cut here\",\"pid\":{pid},\"tid\":1,\"ts\":{ts}}}"
        )?;
    }
    let mut streams = 0..;
    for tid in tracks {
        let name = match tid {
            1 => "host".into(),
            ..SPANS => format!("host thread {tid}"),
            SPANS..STREAMS => "spans".into(),
            _ => format!("stream {}", streams.next().unwrap_or(0)),
        };
        write!(out, ",\n{}", named("thread_name", tid, json!({ "name": name })))?;
    }
    Ok(())
}

fn write_numbers(out: &mut dyn Write, event: &Event) -> io::Result<()> {
    let numbers = [("peer", event.peer), ("tag", event.tag)].into_iter().filter(|it| it.1 != NONE);
    let bytes = Some(("bytes", event.bytes)).filter(|it| it.1 > 0 || is_mark(event.kind));
    numbers
        .map(|(name, it)| (name, it.into()))
        .chain(bytes)
        .try_for_each(|(name, it)| write!(out, ",\"{name}\":{it}"))
}

/// The first track on which a span nests. Each track is the ends of the spans that are open on it.
fn lane(lanes: &mut Vec<Vec<u64>>, start: u64, end: u64) -> u32 {
    let fits = |open: &mut Vec<u64>| {
        while open.pop_if(|it| *it <= start).is_some() {}
        open.last().is_none_or(|outer| end <= *outer)
    };
    let at =
        lanes.iter_mut().position(fits).unwrap_or(lanes.len()).min((STREAMS - SPANS - 1) as usize);
    lanes.resize_with(lanes.len().max(at + 1), Vec::new);
    lanes[at].push(end);
    at as u32
}

/// An event, as far as the page draws it.
#[derive(Deserialize)]
pub struct Slice<'a> {
    pub ph: char,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow, default)]
    pub cat: Cow<'a, str>,
    pub pid: u32,
    pub tid: u32,
    #[serde(default)]
    pub ts: f64,
    #[serde(default)]
    pub dur: f64,
    #[serde(borrow, default)]
    pub args: Arguments<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Arguments<'a> {
    #[serde(borrow)]
    pub line: Cow<'a, str>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
}

/// The summary, and the events as `E`s.
pub fn read<'a, E: Deserialize<'a>>(bytes: &'a [u8]) -> Result<(Summary, Vec<E>)> {
    #[derive(Deserialize)]
    struct File<E> {
        #[serde(rename = "traceEvents")]
        events: Vec<E>,
        #[serde(default)]
        metadata: BTreeMap<String, Value>,
    }
    let File { events, mut metadata } =
        serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))?;
    let version = metadata.get("hetero").context("it was not written by hetero")?;
    ensure!(
        *version == VERSION,
        "its version is {}, but this program reads {VERSION}",
        plain(&version.to_string())
    );
    let summary = serde_json::from_value(metadata.remove("summary").unwrap_or_default());
    Ok((summary.context("its summary is not whole")?, events))
}

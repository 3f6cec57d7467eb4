//! The runtime's imports point one way.

mod paths;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use paths::{Mention, mentions};

/// A module may name those in the rows below its own.
const LAYERS: [&[&str]; 9] = [
    &["device_halo", "testing"],
    &["algo"],
    &["mpi", "device"],
    &["random", "region", "vector"],
    &["ops"],
    &["datatype"],
    &["trace"],
    &["host"],
    &["error"],
];
/// These only gather names for users and for generated code.
const FACADES: [&str; 2] = ["", "__private"];
/// The modules that choose the back end, beside which only the back end itself may name it.
const SWITCH: [&str; 2] = ["device", "device::backend"];
/// Each back end, and the crates that only it may name.
const BACK_ENDS: [(&str, &[&str]); 2] =
    [("device::opencl", &["opencl3", "cl3"]), ("device::cuda", &["libloading"])];
/// The macros that expand to items of `ops`, and their way to those.
const AS_OPS: [&str; 3] = ["op", "device_fn", "__private::op"];

type Segments = Vec<String>;

#[test]
fn imports_point_down() {
    assert_eq!(faults(&[]), [""; 0]);
}

#[test]
fn each_kind_of_wrong_import_is_seen() {
    for (module, source, fault) in [
        ("host::new", "use crate::{error::Result, ops::Sum};", "`host` is not above `ops`"),
        ("mpi::new", "fn f(_: crate::Device) {}", "`mpi` is not above `device`"),
        ("device::new", "use super::super::mpi as peers;", "`device` is not above `mpi`"),
        ("ops::new", "macro_rules! m { () => { $crate::algo::sort() } }", "is not above `algo`"),
        ("device::new", "use super::opencl::*;", "goes round the switch"),
        ("algo::new", "use crate::Pipe;", "goes round the switch"),
        ("device::new", "use opencl3::types;", "goes round the switch"),
        ("device::opencl::new", "use super::super::cuda::Queue;", "goes round the switch"),
        ("ops::new", "use crate::*;", "no layer has"),
        ("unlisted", "", "no layer has `unlisted`"),
    ] {
        let faults = faults(&[(module, source)]);
        assert!(faults.iter().any(|it| it.contains(fault)), "{source}: {faults:?}");
    }
}

/// What is wrong with the runtime, once `added` modules and their sources have joined it.
fn faults(added: &[(&str, &str)]) -> Vec<String> {
    let mut sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]);
    sources.extend(added.iter().map(|&(module, source)| (segments(module), source.to_owned())));

    let tops = sources.iter().filter_map(|(module, _)| module.first());
    let mut faults: Vec<_> =
        tops.filter(|top| !is_facade(top)).filter_map(|top| layer(top).err()).collect();
    let all: Vec<_> =
        sources.iter().flat_map(|(module, source)| mentions(module, source)).collect();
    let aliases = aliases(&all);
    for mention in all.iter().filter(|it| !is_facade(top(&it.within))) {
        if let Err(cause) = check(mention, &aliases) {
            let (within, path) = (mention.within.join("::"), mention.path.join("::"));
            faults.push(format!("{within} names `{path}`: {cause}"));
        }
    }
    faults
}

fn check(mention: &Mention, aliases: &HashMap<Segments, Segments>) -> Result<(), String> {
    let within = mention.within.join("::");
    let target = absolute(mention).map(|path| resolve(path, aliases));
    for (back_end, crates) in BACK_ENDS {
        let is_its = target.as_ref().is_some_and(|it| it.join("::").starts_with(back_end))
            || crates.contains(&top(&mention.path));
        if is_its && !within.starts_with(back_end) && !SWITCH.contains(&&*within) {
            return Err("that goes round the switch of back ends".to_owned());
        }
    }
    let (from, Some(to)) = (top(&mention.within), target.as_deref().map(top)) else {
        return Ok(());
    };
    if from != to && layer(from)? >= layer(to)? {
        return Err(format!("`{from}` is not above `{to}`"));
    }
    Ok(())
}

fn layer(module: &str) -> Result<usize, String> {
    LAYERS.iter().position(|row| row.contains(&module)).ok_or(format!("no layer has `{module}`"))
}

fn is_facade(module: &str) -> bool {
    FACADES.contains(&module)
}

fn segments(path: &str) -> Segments {
    path.split("::").map(str::to_owned).collect()
}

fn top(path: &[String]) -> &str {
    path.first().map_or("", String::as_str)
}

/// The path from the crate's root, unless it starts with a name that is in scope.
fn absolute(Mention { within, path, .. }: &Mention) -> Option<Segments> {
    let ups = path.iter().take_while(|it| *it == "super").count();
    match top(path) {
        "crate" | "hetero" => Some(path[1..].to_vec()),
        "super" => Some([&within[..within.len() - ups], &path[ups..]].concat()),
        _ => None,
    }
}

/// What the names stand for that the facades and `device` pass on.
fn aliases(mentions: &[Mention]) -> HashMap<Segments, Segments> {
    let alias = |it: &Mention| {
        let target = absolute(it).unwrap_or_else(|| [&it.within[..], &it.path].concat());
        let name = [&it.within[..], &[it.used_as.clone()?]].concat();
        // A macro may share its name with a module or a trait.
        layer(top(&target)).is_ok().then_some((name, target))
    };
    let passes_on = |it: &&Mention| is_facade(top(&it.within)) || it.within == ["device"];
    let macros = AS_OPS.map(|name| (segments(name), segments("ops")));
    mentions.iter().filter(passes_on).filter_map(alias).chain(macros).collect()
}

fn resolve(path: Segments, aliases: &HashMap<Segments, Segments>) -> Segments {
    let step = |length| Some([&aliases.get(&path[..length])?[..], &path[length..]].concat());
    match (1..=path.len()).find_map(step) {
        Some(next) => resolve(next, aliases),
        None => path,
    }
}

/// Each module in `folder`, which holds `module`, with its text.
fn sources(folder: &Path, module: &[String]) -> Vec<(Segments, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let inner = match path.file_stem().unwrap().to_str().unwrap() {
            "lib" | "mod" => module.to_vec(),
            "private" if module.is_empty() => vec!["__private".to_owned()],
            name => [module, &[name.to_owned()]].concat(),
        };
        if path.is_dir() {
            found.extend(sources(&path, &inner));
        } else if path.extension().is_some_and(|it| it == "rs") {
            found.push((inner, fs::read_to_string(path).unwrap()));
        }
    }
    found
}

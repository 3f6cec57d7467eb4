//! What the topics share.

use std::any::type_name_of_val;
use std::fmt::Debug;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, ops};

use hetero::__private::linked_library;
use hetero::mpi::Wire;
use hetero::{Comm, ErrorKind, Result};
use hetero_launch::{Captured, Job, capture};

const IS_RANK: &str = "MPI_TEST_RANK";
/// Shows that the test's name selected it.
const ENDED: &str = "the rank has ended";
pub const LIMIT: Duration = Duration::from_secs(180);
pub const UNCHECKED: [(&str, &str); 2] = [("HETERO_CHECK", "0"), ("HETERO_WIRE", "packed")];
pub const TYPED: [(&str, &str); 2] = [("HETERO_CHECK", "0"), ("HETERO_WIRE", "typed")];
pub const CHECKED: [(&str, &str); 2] = [("HETERO_CHECK", "1"), ("HETERO_WIRE", "packed")];

/// Padded, so that it is packed on one wire and has a derived datatype on the other.
#[hetero::datatype]
#[derive(Debug, Default, PartialEq)]
pub struct Record {
    pub origin: u8,
    pub position: [f64; 2],
    pub id: u32,
}

pub fn record(origin: usize, id: usize) -> Record {
    Record { origin: origin as u8, position: [id as f64, -0.5], id: id as u32 }
}

pub fn records(origin: usize, ids: ops::Range<usize>) -> Vec<Record> {
    ids.map(|id| record(origin, id)).collect()
}

/// The ranks before and after this one, in a ring.
pub fn neighbours(comm: &Comm) -> (usize, usize) {
    ((comm.rank() + comm.size() - 1) % comm.size(), (comm.rank() + 1) % comm.size())
}

/// Runs `body` on a fresh communicator for each wire.
pub fn on_both_wires(world: &Comm, body: impl Fn(&Comm) -> Result<()>) -> Result<()> {
    [Wire::Packed, Wire::Typed].into_iter().try_for_each(|wire| {
        let comm = world.duplicate()?;
        comm.set_wire(wire);
        assert_eq!(comm.wire(), wire);
        body(&comm)
    })
}

/// Whether the library passes no more messages after one that it has cut, which ends the job.
fn stalls(comm: &Comm) -> bool {
    comm.wire() == Wire::Typed && format!("{comm:?}").contains("Stalls")
}

/// Like [`on_both_wires`], for a `body` whose requests are too short.
pub fn on_wires_that_go_on(world: &Comm, body: impl Fn(&Comm) -> Result<()>) -> Result<()> {
    on_both_wires(world, |comm| if stalls(comm) { Ok(()) } else { body(comm) })
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, phrases: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert_says(&error.to_string(), phrases);
}

#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_clean(job: &Captured) {
    assert_eq!((job.code, &*job.stderr), (Some(0), ""), "{}", job.stdout);
    assert_says(&job.stdout, &[ENDED]);
}

/// The command that runs `program` on `ranks` ranks, where it is the calling test's own closure.
/// In those ranks, it runs `program` and does not return.
pub fn command(ranks: usize, variables: &[(&str, &str)], program: impl FnOnce()) -> Command {
    command_for(type_name_of_val(&program), ranks, variables, program)
}

/// For tests that need their own variables, or that look at how a job ends.
pub fn job(
    ranks: usize,
    variables: &[(&str, &str)],
    main: impl FnOnce(&Comm) -> Result<()>,
) -> Captured {
    let command = command_for(type_name_of_val(&main), ranks, variables, || hetero::mpi::run(main));
    capture(command, LIMIT).unwrap()
}

fn command_for(
    closure: &str,
    ranks: usize,
    variables: &[(&str, &str)],
    program: impl FnOnce(),
) -> Command {
    if env::var_os(IS_RANK).is_some() {
        program();
        println!("{ENDED}");
        process::exit(0);
    }
    let test = closure.strip_prefix("mpi::").and_then(|it| it.strip_suffix("::{{closure}}"));
    let mut job = Job::new(env::current_exe().unwrap(), ranks);
    job.arguments = [test.unwrap(), "--exact", "--nocapture"].map(Into::into).into();
    let variables = variables.iter().chain(&[(IS_RANK, "1")]);
    job.env.extend(variables.map(|&(name, value)| (name.into(), value.into())));
    job.command(&linked_library().launcher().unwrap()).unwrap()
}

/// Checks that a job that went wrong ended with one of these `causes`, and not by a fault.
#[track_caller]
pub fn assert_no_crash(job: &Captured, causes: &[&str]) {
    let output = (job.stdout.clone() + &job.stderr).to_lowercase();
    for fault in ["segmentation", "signal 11", "signal 6", "corrupt", "panicked"] {
        assert!(!output.contains(fault), "{job:?}");
    }
    assert!(causes.iter().any(|cause| job.stderr.contains(cause)), "{job:?}");
}

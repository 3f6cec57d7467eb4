//! Times `cargo hetero run` beside cargo and `mpiexec`, and a cold build of the default template
//! beside one of the `mpi` and `opencl3` crates. An argument chooses one: `run` or `build`.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use hetero::__private::linked_library;
use hetero_benchmarks::{Target, run, seconds, side_by_side};
use hetero_launch::Job;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const ADDED_MILLISECONDS: Target = Target::AtMost(150.0);
const BUILD_OVER_PEERS: Target = Target::AtMost(1.2);

/// Without the `mpi` crate's default features, which would add a build of libffi to its time.
const PEERS_MANIFEST: &str = r#"
package = { name = "peers", edition = "2024" }
dependencies.mpi = { version = "0.8", default-features = false, features = ["derive"] }
dependencies.opencl3 = "0.12"
"#;
const PEERS_PROGRAM: &str = "
#[derive(mpi::traits::Equivalence)]
pub struct Particle { pub id: u32, pub position: [f32; 3], pub velocity: [f32; 3] }

fn main() {
    let _universe = mpi::initialize();
    let _platforms = opencl3::platform::get_platforms();
}
";

fn main() -> Result {
    let chosen = env::args().nth(1);
    let is_chosen = |name| chosen.as_ref().is_none_or(|it| it == name);
    if !is_chosen("run") && !is_chosen("build") {
        return Err("the argument must be `run` or `build`".into());
    }
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut install = Command::new(env!("CARGO"));
    run(install.args(["build", "--release", "--package=cargo-hetero"]).current_dir(&checkout));
    let plugin = env::current_exe()?.with_file_name("..").join("release/cargo-hetero");

    let folder = tempfile::tempdir()?;
    let (demo, peers) = (folder.path().join("demo"), folder.path().join("peers"));
    run(Command::new(&plugin).arg("new").arg(&demo));
    fs::create_dir_all(peers.join("src"))?;
    fs::write(peers.join("Cargo.toml"), PEERS_MANIFEST)?;
    fs::write(peers.join("src/main.rs"), PEERS_PROGRAM)?;
    for project in [&demo, &peers] {
        fs::copy(checkout.join("Cargo.lock"), project.join("Cargo.lock"))?;
        run(command(env!("CARGO"), project).arg("fetch"));
    }

    if is_chosen("build") {
        let cold = |project: &Path| {
            run(command(env!("CARGO"), project).arg("clean"));
            build(project)
        };
        let [ours, theirs] = side_by_side(3, [&mut || cold(&demo), &mut || cold(&peers)]);
        let verdict = BUILD_OVER_PEERS.judge(ours.over(&theirs));
        let (ours, theirs) = (ours.median(), theirs.median());
        println!("cold build: the template {ours:.1} s, mpi and opencl3 {theirs:.1} s");
        println!("  times as long: {verdict} ({BUILD_OVER_PEERS})");
    }
    if is_chosen("run") {
        time_runs(&plugin, &demo)?;
    }
    Ok(())
}

fn time_runs(plugin: &Path, project: &Path) -> Result {
    let (job, mpiexec) =
        (Job::new(project.join("target/debug/demo"), 2), linked_library().mpiexec()?);
    let mut by_hand = || build(project) + seconds(|| run(&mut job.command(&mpiexec).unwrap()));
    let mut in_one = || seconds(|| run(command(plugin, project).args(["run", "-n", "2"])));
    let [by_hand, in_one] =
        side_by_side(21, [&mut by_hand, &mut in_one]).map(|it| it.median() * 1e3);
    println!("nothing to rebuild: `run -n 2` {in_one:.0} ms, cargo and mpiexec {by_hand:.0} ms");
    let verdict = ADDED_MILLISECONDS.judge(in_one - by_hand);
    println!("  milliseconds added: {verdict} ({ADDED_MILLISECONDS})");
    Ok(())
}

fn build(project: &Path) -> f64 {
    seconds(|| run(command(env!("CARGO"), project).arg("build")))
}

fn command(program: impl AsRef<Path>, project: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(project).env("CARGO_TARGET_DIR", project.join("target"));
    command
}

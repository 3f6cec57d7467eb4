//! The C++ peers, each of which is a process, so that its threads stay out of the others' way.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

const SOURCE: &str = include_str!("peer.cpp");

/// Each peer's name, compiler and flags.
pub const PEERS: [(&str, &str, &str); 5] = [
    ("Boost.Compute", "c++", "-march=native -DBOOST_PEER -lOpenCL"),
    (
        "Thrust OpenMP",
        "c++",
        "-march=native -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_OMP -fopenmp",
    ),
    ("Thrust TBB", "c++", "-march=native -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB -ltbb"),
    ("Thrust CUDA", "nvcc", "-arch=native -x cu"),
    ("Pooled CUDA", "nvcc", "-arch=native -x cu -DPOOLED"),
];

pub struct Peer {
    pub name: &'static str,
    process: Child,
}

impl Peer {
    /// Builds the peer beside this program, unless that is done, and starts it.
    pub fn start(
        (name, compiler, flags): (&'static str, &str, &str),
        len: usize,
    ) -> std::io::Result<Self> {
        let program = env::current_exe()?.with_file_name(name.replace([' ', '.'], "-"));
        let source = program.with_extension("cpp");
        if !program.exists() || fs::read_to_string(&source)? != SOURCE {
            let _ = fs::remove_file(&program);
            fs::write(&source, SOURCE)?;
            let mut command = Command::new(compiler);
            command
                .args(["-std=c++17", "-O3", "-w", "-o"])
                .args([&program, &source])
                .args(flags.split(' '));
            let output = command.output()?;
            if !output.status.success() {
                return Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr)));
            }
        }
        let mut command = Command::new(program);
        let process =
            command.arg(len.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { name, process })
    }

    /// The seconds and the checksum of one run.
    pub fn run(&mut self, case: &str) -> (f64, u64) {
        let mut answer = String::new();
        let asked = writeln!(self.process.stdin.as_mut().unwrap(), "{case}");
        let read = BufReader::new(self.process.stdout.as_mut().unwrap()).read_line(&mut answer);
        let parse = || {
            answer
                .trim()
                .split_once(' ')
                .and_then(|(time, sum)| time.parse().ok().zip(sum.parse().ok()))
        };
        asked
            .and(read)
            .ok()
            .and_then(|_| parse())
            .unwrap_or_else(|| panic!("{} failed at {case}", self.name))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}

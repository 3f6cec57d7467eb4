//! The hosts of a job as each launcher reads them: in an argument, or in a file if that is too long.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Error, Result};
use std::path::{self, Path, PathBuf};
use std::process::{self, Command};
use std::{fs, iter, thread};

use crate::{Dialect, Host};

/// Linux takes 128 KiB in one argument, but launchers copy a list into longer ones of their own.
const LONGEST_ARGUMENT: usize = 8 << 10;

/// Makes the ranks fill `hosts` in order. A file that this needs lies beside `program`.
pub(super) fn name(
    hosts: &[Host],
    dialect: &Dialect,
    program: &Path,
    command: &mut Command,
) -> Result<()> {
    let file = |separator| write_beside(program, hosts, separator);
    let list = Host::join(hosts);
    let fits = list.len() <= LONGEST_ARGUMENT;
    match dialect {
        Dialect::OpenMpi if fits => command.args(["--host", &list, "--map-by", "slot"]),
        Dialect::OpenMpi => {
            command.arg("--hostfile").arg(file(" slots=")?).args(["--map-by", "slot"])
        }
        Dialect::Hydra if fits => command.args(["-hosts", &list]),
        // Intel's would take `a:4` in an argument for the name of a host.
        Dialect::Hydra | Dialect::Intel => command.arg("-machinefile").arg(file(":")?),
        Dialect::Slurm(_) => {
            let mut flag = OsString::from("--nodelist=");
            match name_for_each_rank(hosts) {
                Some(list) => flag.push(list),
                None => flag.push(file("*")?),
            }
            command.arg("--distribution=arbitrary").arg(flag)
        }
    };
    Ok(())
}

/// `None` if that is too long.
fn name_for_each_rank(hosts: &[Host]) -> Option<String> {
    let length: usize = hosts.iter().map(|host| (host.name.len() + 1) * host.slots).sum();
    let names = hosts.iter().flat_map(|host| iter::repeat_n(&*host.name, host.slots));
    (length <= LONGEST_ARGUMENT).then(|| names.collect::<Vec<_>>().join(","))
}

/// A job script can count on the file for as long as on the program, since it is named after its text.
fn write_beside(program: &Path, hosts: &[Host], separator: &str) -> Result<PathBuf> {
    let line = |host: &Host| format!("{}{separator}{}\n", host.name, host.slots);
    let (text, mut hasher) = (String::from_iter(hosts.iter().map(line)), DefaultHasher::new());
    text.hash(&mut hasher);
    let file = path::absolute(program)?.with_file_name(format!("{:016x}.hosts", hasher.finish()));
    // Another job may be reading it, and must never see a part.
    let draft = file.with_extension(format!("{}.{:?}", process::id(), thread::current().id()));
    match fs::write(&draft, text).and_then(|()| fs::rename(draft, &file)) {
        Ok(()) => Ok(file),
        Err(cause) => Err(Error::other(format!("cannot write `{}`: {cause}", file.display()))),
    }
}

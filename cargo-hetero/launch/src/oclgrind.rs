//! Oclgrind, a simulated device that finds bad accesses and races in kernels.

use std::ffi::OsString;
use std::path::PathBuf;

/// Its OpenCL driver, if it is installed. Its own wrapper preloads a library, which a program that
/// opens OpenCL at run time never sees.
pub fn driver() -> Option<PathBuf> {
    let program = which::which("oclgrind").ok()?.canonicalize().ok()?;
    let prefix = program.parent()?.parent()?;
    let dirs = ["lib/oclgrind", "lib64/oclgrind", "lib", "lib64"];
    dirs.map(|dir| prefix.join(dir).join("liboclgrind-rt-icd.so"))
        .into_iter()
        .find(|it| it.exists())
}

/// The variables that put a program's kernels on `driver`.
pub fn variables(driver: PathBuf) -> [(&'static str, OsString); 5] {
    [
        // The first is for the `ocl-icd` loader, the second for Khronos's.
        ("OCL_ICD_VENDORS", driver.clone().into()),
        ("OCL_ICD_FILENAMES", driver.into()),
        ("OCLGRIND_DATA_RACES", "1".into()),
        // One mistake is reported for each access of each launch.
        ("OCLGRIND_MAX_ERRORS", "3".into()),
        ("HETERO_DEVICE", "Oclgrind".into()),
    ]
}

/// Whether standard error holds one of its reports. It tells of a fault in no other way.
pub fn is_report(stderr: &str) -> bool {
    ["\tKernel: ", "OCLGRIND FATAL ERROR"].iter().any(|mark| stderr.contains(mark))
}

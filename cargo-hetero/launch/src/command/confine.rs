//! Settings that keep a job to itself. The user's own values of them win.

use std::ffi::OsStr;
use std::process::{self, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, time::UNIX_EPOCH};

use crate::hosts::HOST_SOURCES;
use crate::{Dialect, Launcher};

const LOOPBACK: &str = if cfg!(target_os = "linux") { "lo" } else { "lo0" };

/// Keeps a job on shared memory and loopback, where no firewall, VPN or idle fabric can stall it.
pub const ON_THIS_HOST: [(&str, &str); 9] = [
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_oob_tcp_if_include", LOOPBACK),
    // Open MPI will not start without a remote shell, even if it has no use for one.
    ("OMPI_MCA_plm_rsh_agent", "ssh:/usr/bin/false:/bin/false"),
    ("HYDRA_IFACE", LOOPBACK),
    ("UCX_TLS", "self,sm"),
    ("FI_TCP_IFACE", LOOPBACK),
    ("FI_SOCKETS_IFACE", LOOPBACK),
    // Or every rank looks for X displays, and loads each OpenCL driver, to map the machine.
    ("HWLOC_COMPONENTS", "-gl,-opencl"),
];

pub(super) fn to_this_host(command: &mut Command) {
    for (name, value) in ON_THIS_HOST {
        set_default(command, name, value);
    }
    // Inside an allocation, `mpiexec` would ask the batch system for a node named `localhost`.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("SLURM_") || HOST_SOURCES.contains(&&*name) {
            command.env_remove(name);
        }
    }
}

/// Open MPI 4's jobs share one folder, which one that ends may remove under one that starts.
pub(super) fn to_own_session(command: &mut Command, launcher: &Launcher) {
    static JOBS: AtomicUsize = AtomicUsize::new(0);
    if launcher.dialect == Dialect::OpenMpi {
        let time = UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        let job = JOBS.fetch_add(1, Ordering::Relaxed);
        let folder = env::temp_dir().join(format!("ompi.{}.{job}.{time:x}", process::id()));
        set_default(command, "OMPI_MCA_orte_top_session_dir", folder);
    }
}

fn set_default(command: &mut Command, name: &str, value: impl AsRef<OsStr>) {
    if env::var_os(name).is_none() && command.get_envs().all(|(set, _)| set != name) {
        command.env(name, value);
    }
}

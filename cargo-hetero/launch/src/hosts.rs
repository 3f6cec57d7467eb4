//! Which hosts get how many ranks. It is worked out here so that every launcher does the same.

use std::env;

/// Each of these gives a launcher hosts of its own.
pub(super) const HOST_SOURCES: [&str; 10] = [
    "SLURM_JOB_ID",
    "PBS_NODEFILE",
    "LSB_JOBID",
    "PE_HOSTFILE",
    "COBALT_NODEFILE",
    "FLUX_URI",
    "HYDRA_HOST_FILE",
    "I_MPI_HYDRA_HOST_FILE",
    "OMPI_MCA_orte_default_hostfile",
    "PRTE_MCA_prte_default_hostfile",
];

/// A machine, and how many ranks it is meant for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// Its name or address.
    pub name: String,
    /// At least 1.
    pub slots: usize,
}

/// Where the ranks of a job go.
#[derive(Clone, Debug, Default)]
pub struct Spread {
    /// If empty, the hosts of the batch system's allocation, or else this one.
    pub hosts: Vec<Host>,
    /// Takes the place of every host's slots.
    pub ranks_per_host: Option<usize>,
}

impl Host {
    /// As `a:4,b:2`.
    pub(super) fn join(hosts: &[Self]) -> String {
        let entries = hosts.iter().map(|host| format!("{}:{}", host.name, host.slots));
        entries.collect::<Vec<_>>().join(",")
    }

    /// Undoes [`join`](Self::join).
    pub(super) fn split(list: &str) -> Option<Vec<Self>> {
        let host = |entry: &str| {
            let (name, slots) = entry.rsplit_once(':')?;
            Some(Self { name: name.to_owned(), slots: slots.parse().ok()? })
        };
        list.split(',').map(host).collect()
    }

    fn is_loopback(&self) -> bool {
        // Launchers take the other loopback addresses for other hosts.
        matches!(&*self.name, "localhost" | "127.0.0.1")
    }
}

impl Spread {
    /// Whether an `mpiexec` would keep every rank on this machine.
    pub fn is_local(&self) -> bool {
        match self.hosts.as_slice() {
            [] => HOST_SOURCES.iter().all(|variable| env::var_os(variable).is_none()),
            hosts => hosts.iter().all(Host::is_loopback),
        }
    }

    /// How many ranks fill the hosts, if they are named.
    pub fn capacity(&self) -> Option<usize> {
        (!self.hosts.is_empty()).then(|| self.hosts.iter().map(|host| self.slots(host)).sum())
    }

    fn slots(&self, host: &Host) -> usize {
        self.ranks_per_host.unwrap_or(host.slots)
    }

    /// The hosts that get ranks, with how many. They fill in order, and again if ranks are left.
    pub(super) fn place(&self, ranks: usize) -> Vec<Host> {
        let capacity = self.capacity().unwrap_or(0).max(1);
        let (rounds, mut rest) = (ranks / capacity, ranks % capacity);
        let fill = |host: &Host| {
            let extra = rest.min(self.slots(host));
            rest -= extra;
            Host { name: host.name.clone(), slots: rounds * self.slots(host) + extra }
        };
        self.hosts.iter().map(fill).filter(|host| host.slots > 0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_fill_in_order_and_then_again() {
        let placed = |ranks, ranks_per_host| {
            let hosts = Host::split("a:4,b:2").unwrap();
            Host::join(&Spread { hosts, ranks_per_host }.place(ranks))
        };
        assert_eq!(placed(3, None), "a:3");
        assert_eq!(placed(6, None), "a:4,b:2");
        assert_eq!(placed(17, None), "a:12,b:5");
        assert_eq!(placed(2, Some(1)), "a:1,b:1");
    }
}

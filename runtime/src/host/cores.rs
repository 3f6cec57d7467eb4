//! Each rank takes its own share of its host's cores. Only the rank knows what that host has, and
//! it works alike under every launcher.

use std::sync::LazyLock;
use std::{env, fs, iter};

use super::{placement, process, settings};
use crate::error::Result;

/// Each option or variable that asks Open MPI for a binding holds one of these.
const REQUESTS: [&str; 7] =
    ["-bind-to", "binding-policy", ":pe", "cpu-set", "cpu-list", "rankfile", "bindto"];

static SHARE: LazyLock<Option<Share>> = LazyLock::new(Share::of_this_rank);

/// What the launcher has done with a rank.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Binding {
    None,
    /// Unasked, Open MPI gives each of one or two ranks a single core, whatever the host has.
    Default,
    Chosen,
}

#[derive(Debug)]
struct Share {
    binding: Binding,
    /// The cores that the rank started on.
    given: Vec<usize>,
    cores: Vec<usize>,
    /// How many threads a CPU device should have.
    threads: usize,
    /// Whether the host has more ranks than cores.
    is_crowded: bool,
}

/// Binds a rank that is unbound to its share, and sizes CPU devices. It comes before MPI starts,
/// which may load their drivers.
pub fn share_cores() -> Result<()> {
    take_share(&[Binding::None])
}

/// The same, and also undoes Open MPI's default, which suits only a rank without a device.
pub fn share_cores_with_device() -> Result<()> {
    take_share(&[Binding::None, Binding::Default])
}

/// Takes the share as for a device, and counts the threads that it has room for.
pub fn take_cores() -> usize {
    // A bad setting is reported when MPI or a device starts.
    let _ = share_cores_with_device();
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    SHARE.as_ref().map_or(allowed, |share| share.threads.min(allowed))
}

/// If `start` makes as many threads as this one has cores, each gets one of them. Linux often wakes
/// a CPU driver's workers on the same core, and takes milliseconds to part them.
pub fn pinning_workers<R>(start: impl FnOnce() -> R) -> Result<R> {
    const MARK: &str = "hetero-device";
    let Some(own) = process::this_thread().filter(|_| env::var_os("POCL_AFFINITY").is_none())
    else {
        return Ok(start());
    };
    let (is_wanted, name) = (is_wanted()?, process::name(own));
    // A new thread has its maker's name, which tells these from any that the program makes meanwhile.
    process::rename(own, MARK);
    let result = start();
    process::rename(own, &name);
    let cores = process::cores(own).filter(|_| is_wanted).unwrap_or_default();
    let is_worker =
        |&it: &i32| process::name(it) == MARK && process::cores(it).as_ref() == Some(&cores);
    let workers = Vec::from_iter(process::own_threads().filter(is_worker));
    if workers.len() == cores.len() {
        workers.into_iter().zip(&cores).for_each(|(worker, &core)| process::bind(worker, &[core]));
    }
    Ok(result)
}

fn is_wanted() -> Result<bool> {
    Ok(settings::choice("HETERO_SHARE_CORES", &[("0", false), ("1", true)])?.unwrap_or(true))
}

fn take_share(replaced: &[Binding]) -> Result<()> {
    let is_wanted = is_wanted()?;
    let Some(share) = SHARE.as_ref().filter(|_| is_wanted) else { return Ok(()) };
    let threads: Vec<_> = process::own_threads().collect();
    if replaced.contains(&share.binding) {
        // A thread that the program has bound by itself stays so.
        let as_given =
            threads.iter().filter(|&&it| process::cores(it).as_ref() == Some(&share.given));
        as_given.for_each(|&thread| process::bind(thread, &share.cores));
    }
    for (name, value) in share.variables().filter(|(name, _)| env::var_os(name).is_none()) {
        if threads.len() == 1 {
            // SAFETY: this is the only thread, so nothing else reads the environment.
            unsafe { env::set_var(name, value) };
        }
    }
    Ok(())
}

impl Share {
    fn of_this_rank() -> Option<Self> {
        let ((variable, rank), ranks) = (placement::local_rank_source()?, placement::local_size()?);
        let this = std::process::id() as i32;
        let given = process::cores(this)?;
        // Scripts may lie between a rank and its launcher, but they have the rank's variables.
        let is_launcher = |&ancestor: &i32| {
            let variables = process::list(ancestor, "environ");
            !variables.iter().any(|it| it.split('=').next() == Some(variable))
        };
        let launcher = iter::successors(process::parent(this), |&it| process::parent(it))
            .find(is_launcher)
            .and_then(|launcher| Some((launcher, process::cores(launcher)?)));
        let (binding, host) = match launcher {
            Some((_, host)) if host == given => (Binding::None, host),
            Some((launcher, host)) if is_open_mpis_default(launcher) => (Binding::Default, host),
            Some((_, host)) => (Binding::Chosen, host),
            // A container hides the launcher, so what it has given is taken as the share.
            None => return Some(Self::new(Binding::Chosen, given.clone(), given, 0, 1)),
        };
        (rank < ranks).then(|| Self::new(binding, given, by_place(host), rank, ranks))
    }

    fn new(
        binding: Binding,
        given: Vec<usize>,
        host: Vec<usize>,
        rank: usize,
        ranks: usize,
    ) -> Self {
        let part = &host[rank * host.len() / ranks..(rank + 1) * host.len() / ranks];
        let is_crowded = ranks > host.len();
        // Ranks that are bound to a socket each still share its cores.
        let most = if binding == Binding::Chosen { given.len() } else { usize::MAX };
        let threads = part.len().min(most).max(1);
        let cores = if is_crowded { &host } else { part }.to_vec();
        Self { binding, given, cores, threads, is_crowded }
    }

    fn variables(&self) -> impl Iterator<Item = (&str, String)> {
        // PoCL starts a thread for every core of the machine, whatever it is bound to.
        let pocl = ["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"];
        let yielding = self.is_crowded.then(|| ("OMPI_MCA_mpi_yield_when_idle", "1".to_owned()));
        pocl.into_iter().map(|name| (name, self.threads.to_string())).chain(yielding)
    }
}

/// Version 4 tells ranks its options in variables. Version 5 has them only on its command line.
fn is_open_mpis_default(launcher: i32) -> bool {
    let variables =
        env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let settings =
        variables.filter(|it| it.starts_with("OMPI_MCA_") || it.starts_with("PRTE_MCA_"));
    let is_request = |word: String| {
        let word = word.to_lowercase().replace('_', "-");
        REQUESTS.iter().any(|request| word.contains(request))
    };
    matches!(settings::text("OMPI_COMM_WORLD_SIZE").as_deref(), Some("1" | "2"))
        && !settings.chain(process::list(launcher, "cmdline")).any(is_request)
}

/// Threads of one core, and cores of one socket, come together, and so go to the same rank.
fn by_place(mut cores: Vec<usize>) -> Vec<usize> {
    cores.sort_by_cached_key(|cpu| {
        ["physical_package_id", "core_id"].map(|file| {
            let id =
                fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/{file}"));
            id.ok().and_then(|id| id.trim().parse::<usize>().ok())
        })
    });
    cores
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(binding: Binding, given: usize, rank: usize, ranks: usize) -> Share {
        Share::new(binding, (0..given).collect(), (0..8).collect(), rank, ranks)
    }

    #[test]
    fn shares_cover_the_host_without_overlap() {
        let cores = [0, 1, 2].map(|rank| share(Binding::None, 8, rank, 3).cores);
        assert_eq!(cores, [vec![0, 1], vec![2, 3, 4], vec![5, 6, 7]]);
    }

    #[test]
    fn crowded_ranks_run_anywhere_with_one_thread() {
        let share = share(Binding::None, 8, 0, 9);
        assert_eq!((share.cores.len(), share.threads, share.is_crowded), (8, 1, true));
    }

    #[test]
    fn a_device_fits_both_a_chosen_binding_and_the_ranks_share() {
        assert_eq!(share(Binding::Default, 1, 0, 2).threads, 4);
        assert_eq!(share(Binding::Chosen, 1, 0, 2).threads, 1);
        assert_eq!(share(Binding::Chosen, 4, 0, 4).threads, 2);
    }
}

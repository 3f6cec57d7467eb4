//! Which of a host's devices a rank takes.

use super::{Backend, DeviceInfo, DeviceKind};
use crate::Error;
use crate::error::{Result, ensure, error};

/// A back end that is built in, and why this machine cannot use it.
pub(super) type Absence = (Backend, Error);

pub(super) fn no_device(absences: &[Absence]) -> Error {
    let mut causes = Vec::from_iter(absences.iter().map(|(_, cause)| cause.to_string()));
    if cfg!(feature = "opencl") && absences.iter().all(|(it, _)| *it != Backend::OpenCl) {
        let cause = "no OpenCL device was found\n\
            help: install your GPU's OpenCL driver, or run `cargo hetero doctor --install` for the CPU's";
        causes.insert(0, cause.into());
    }
    error!(Unavailable, "{}", causes.join("\n"))
}

/// The index of the device that `wanted` names, where empty text names any.
pub(super) fn choose(
    devices: &[DeviceInfo],
    absences: &[Absence],
    wanted: &str,
    local_rank: usize,
) -> Result<usize> {
    let text = wanted.trim().to_lowercase();
    let cuda_absence = absences.iter().find(|(backend, _)| *backend == Backend::Cuda);
    if let Some((_, cause)) = cuda_absence.filter(|_| text == "cuda") {
        return Err(cause.clone());
    }
    ensure!(!devices.is_empty(), Unavailable, "{}", no_device(absences));
    let has_cuda = devices.iter().any(|it| it.backend == Backend::Cuda);
    let is_named =
        |&(index, device): &(usize, &DeviceInfo)| match (text.as_str(), text.parse::<u8>()) {
            ("cpu", _) => device.kind == DeviceKind::Cpu,
            ("gpu", _) => device.kind == DeviceKind::Gpu,
            // Otherwise it is part of the name of NVIDIA's OpenCL platform.
            ("cuda", _) if has_cuda => device.backend == Backend::Cuda,
            // A longer number, such as 4090, is part of a name.
            (_, Ok(number @ ..100)) => index == usize::from(number),
            _ => [&device.name, &device.platform]
                .iter()
                .any(|name| name.to_lowercase().contains(&text)),
        };
    let mut named: Vec<_> = devices.iter().enumerate().filter(is_named).collect();
    // A program keeps the device that it has without CUDA, which runs no `.cl` kernels.
    let is_kept = |it: &DeviceInfo| it.kind == DeviceKind::Gpu || !text.is_empty();
    if named.iter().any(|(_, it)| it.backend == Backend::OpenCl && is_kept(it)) {
        named.retain(|(_, it)| it.backend == Backend::OpenCl);
    }
    let preference = |device: &DeviceInfo| match device.kind {
        DeviceKind::Gpu if !device.integrated => 0,
        DeviceKind::Gpu => 1,
        DeviceKind::Other => 2,
        DeviceKind::Cpu => 3,
    };
    let Some((_, best)) = named.iter().min_by_key(|(_, device)| preference(device)) else {
        let line = |(index, it): (usize, &DeviceInfo)| {
            format!("\n  {index}: {} ({:?}, {})", it.name, it.kind, it.platform)
        };
        let list: String = devices.iter().enumerate().map(line).collect();
        return Err(error!(Unavailable, "no device matches `{wanted}`; there are:{list}"));
    };
    // Two drivers may offer the same hardware, so ranks are spread over one driver's devices.
    let equal: Vec<_> = named
        .iter()
        .filter(|(_, it)| preference(it) == preference(best) && it.platform == best.platform)
        .collect();
    Ok(equal[local_rank % equal.len()].0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(devices: &[DeviceInfo], wanted: &str, local_rank: usize) -> Result<usize> {
        super::choose(devices, &[], wanted, local_rank)
    }

    /// The host's devices, and then two cards of CUDA's.
    fn with_cuda(mut devices: Vec<DeviceInfo>) -> Vec<DeviceInfo> {
        let cuda = |it| DeviceInfo { platform: "CUDA".into(), backend: Backend::Cuda, ..it };
        devices.extend(host().drain(1..3).map(cuda));
        devices
    }

    fn host() -> Vec<DeviceInfo> {
        let device = |name: &str, platform: &str, kind| DeviceInfo {
            name: name.into(),
            platform: platform.into(),
            version: "OpenCL 3.0".into(),
            backend: Backend::OpenCl,
            kind,
            integrated: kind == DeviceKind::Cpu,
            memory: 1 << 30,
            double: true,
            native_pipes: false,
            compute_units: 1,
            max_group_size: 1,
            max_group_sides: [1; 3],
            sub_group_size: None,
            local_memory: 0,
            constant_memory: 0,
            max_allocation: 0,
            extensions: Vec::new(),
        };
        vec![
            device("EPYC", "PoCL", DeviceKind::Cpu),
            device("RTX 4090", "NVIDIA CUDA", DeviceKind::Gpu),
            device("RTX 3060", "NVIDIA CUDA", DeviceKind::Gpu),
            device("RTX 4090", "Mesa", DeviceKind::Gpu),
        ]
    }

    #[test]
    fn ranks_take_turns_among_one_drivers_gpus() {
        assert_eq!([0, 1, 2, 3].map(|rank| choose(&host(), "", rank).unwrap()), [1, 2, 1, 2]);
    }

    #[test]
    fn no_rank_takes_an_integrated_gpu_beside_a_discrete_one() {
        let mut host = host();
        host[1].integrated = true;
        for wanted in ["", "gpu", "nvidia"] {
            assert_eq!([0, 1].map(|rank| choose(&host, wanted, rank).unwrap()), [2, 2]);
        }
        assert_eq!(choose(&host[..2], "", 0).unwrap(), 1);
    }

    #[test]
    fn a_device_is_named_by_index_kind_or_text() {
        let chosen =
            ["3", "CPU", "gpu", " 4090 ", "mesa"].map(|it| choose(&host(), it, 1).unwrap());
        assert_eq!(chosen, [3, 0, 2, 1, 3]);
    }

    #[test]
    fn cuda_changes_no_choice_where_opencl_has_a_gpu() {
        let mut laptop = host()[..2].to_vec();
        laptop[1].integrated = true;
        for before in [host(), laptop] {
            for wanted in ["", "gpu", "cpu", "1", "nvidia", "4090", "rtx", "c"] {
                let after = with_cuda(before.clone());
                let choices = |devices| [0, 1].map(|rank| choose(devices, wanted, rank).unwrap());
                assert_eq!(choices(&after), choices(&before), "{wanted}");
            }
        }
    }

    #[test]
    fn cuda_is_taken_by_name_or_for_want_of_a_gpu() {
        let choices =
            |devices, wanted| [0, 1, 2].map(|rank| choose(devices, wanted, rank).unwrap());
        let (without, both, cpu_only) = (host(), with_cuda(host()), with_cuda(host()[..1].into()));
        assert_eq!(choices(&both, "CUDA"), [4, 5, 4]);
        assert_eq!(choices(&without, "cuda"), [1, 2, 1]);
        assert_eq!([choices(&cpu_only, ""), choices(&cpu_only, "gpu")], [[1, 2, 1]; 2]);
        assert_eq!(choices(&cpu_only, "3060"), [2; 3]);
    }

    #[test]
    fn a_name_that_matches_nothing_lists_the_devices() {
        for wanted in ["4", "fpga"] {
            let error = choose(&host(), wanted, 0).unwrap_err().to_string();
            assert!(error.contains(wanted) && error.contains("2: RTX 3060"), "{error}");
        }
    }
}

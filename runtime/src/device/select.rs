//! Which of a host's devices a rank takes.

use super::{DeviceInfo, DeviceKind};
use crate::error::{Result, ensure, error};

/// The index of the device that `wanted` names, where empty text names any.
pub(super) fn choose(devices: &[DeviceInfo], wanted: &str, local_rank: usize) -> Result<usize> {
    ensure!(
        !devices.is_empty(),
        Unavailable,
        "no OpenCL device was found\n\
         help: install your GPU's OpenCL driver, or run `cargo hetero doctor --install` for the CPU's"
    );
    let text = wanted.trim().to_lowercase();
    let is_named =
        |&(index, device): &(usize, &DeviceInfo)| match (text.as_str(), text.parse::<u8>()) {
            ("cpu", _) => device.kind == DeviceKind::Cpu,
            ("gpu", _) => device.kind == DeviceKind::Gpu,
            // A longer number, such as 4090, is part of a name.
            (_, Ok(number @ ..100)) => index == usize::from(number),
            _ => [&device.name, &device.platform]
                .iter()
                .any(|name| name.to_lowercase().contains(&text)),
        };
    let named: Vec<_> = devices.iter().enumerate().filter(is_named).collect();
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

    fn host() -> Vec<DeviceInfo> {
        let device = |name: &str, platform: &str, kind| DeviceInfo {
            name: name.into(),
            platform: platform.into(),
            version: "OpenCL 3.0".into(),
            kind,
            integrated: kind == DeviceKind::Cpu,
            memory: 1 << 30,
            double: true,
            native_pipes: false,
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
    fn a_name_that_matches_nothing_lists_the_devices() {
        for wanted in ["4", "fpga"] {
            let error = choose(&host(), wanted, 0).unwrap_err().to_string();
            assert!(error.contains(wanted) && error.contains("2: RTX 3060"), "{error}");
        }
    }
}

//! The doctor's findings, for programs to read.

use hetero::{Device, DeviceInfo};
use serde_json::{Value, json};

use super::checks::Finding;

pub fn report(findings: &[Finding]) -> Value {
    let check = |Finding { subject, verdict, detail }: &Finding| json!({ "subject": subject, "verdict": verdict.word(), "detail": detail.trim() });
    // If there is no list, one of the findings says why.
    let devices = Device::list().unwrap_or_default();
    json!({
        "ready": !findings.iter().any(|it| it.verdict.is_failure()),
        "checks": Vec::from_iter(findings.iter().map(check)),
        "devices": Vec::from_iter(devices.iter().map(device)),
    })
}

fn device(info: &DeviceInfo) -> Value {
    macro_rules! with_fields {
        ($($field:ident),*) => {
            json!({
                "backend": info.backend.to_string(),
                "kind": format!("{:?}", info.kind).to_lowercase(),
                $(stringify!($field): info.$field),*
            })
        };
    }
    with_fields! {
        name, platform, version, integrated, memory, double, native_pipes, compute_units, max_group_size,
        max_group_sides, sub_group_size, local_memory, constant_memory, max_allocation, extensions
    }
}

//! Pipes and program-scope variables. Every module runs on the default device, and again on Intel's
//! runtime both ways and under Oclgrind, so native and emulated pipes meet the same expectations.

#![cfg(feature = "opencl")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "Oclgrind checks every launch")]

#[path = "../drivers/mod.rs"]
mod drivers;

mod emulated;
mod limits;
mod lowering;
mod model;
mod queue;
mod styles;
mod variables;

mod again {
    use hetero::{Device, Pipe};

    use crate::drivers::{self, Variables, rerun};

    fn all_tests(variables: Option<Variables>, more: &[&str]) {
        // Oclgrind cannot take launches from several threads.
        let arguments = [&["--skip", "again::", "--test-threads=1"], more].concat();
        variables.into_iter().for_each(|variables| rerun(variables, &arguments));
    }

    #[test]
    fn with_native_pipes() {
        all_tests(drivers::intel("auto"), &["--skip", "emulated::"]);
    }

    #[test]
    fn emulated_on_the_same_driver() {
        all_tests(drivers::intel("emulated"), &[]);
    }

    #[test]
    fn on_rusticl() {
        let need_double =
            ["--skip", "styles::", "--skip", "contention", "--skip", "variables_last"];
        all_tests(drivers::rusticl(), &need_double);
    }

    #[test]
    fn under_oclgrind() {
        all_tests(drivers::oclgrind(), &[]);
    }

    fn expect_pipes(native: bool) -> hetero::Result<()> {
        assert_eq!(Pipe::<u8>::new(&Device::new()?, 1)?.is_native(), native);
        Ok(())
    }

    #[test]
    fn a_device_with_pipes_uses_them() {
        drivers::within(drivers::intel("auto"), || expect_pipes(true));
    }

    #[test]
    fn emulation_can_be_forced() {
        drivers::within(drivers::intel("emulated"), || expect_pipes(false));
    }

    #[test]
    fn an_unknown_setting_is_refused() {
        drivers::within(Some(vec![("HETERO_PIPES", "sometimes".into())]), || {
            let error = Device::new().unwrap_err().to_string();
            assert!(error.contains("sometimes") && error.contains("`emulated`"), "{error}");
            Ok(())
        });
    }
}

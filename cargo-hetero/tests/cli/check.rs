//! `--device` and `--check`.

use hetero_launch::oclgrind;

use crate::support::{Probe, assert_says, has};

#[test]
fn the_device_is_chosen_by_name() {
    let name = hetero::Device::list().unwrap().pop().unwrap().name;
    let line = Probe::get().hetero("run --device").arg(&name);
    assert_eq!(line.words("device").succeeds(), format!("0: {name}\n"));
    let stderr = Probe::get().hetero("run --device abacus device").exits(1).stderr;
    assert_says(&stderr, &["no device matches `abacus`", &name]);
}

#[test]
fn check_mode_is_turned_on_for_every_rank() {
    let lines = Probe::get().hetero("run -n 2 --check variable HETERO_CHECK").sorted_lines();
    assert_eq!(lines, ["0: 1", "1: 1"]);
}

#[test]
fn a_bad_access_or_a_race_fails_a_checked_run() {
    if has("Oclgrind", oclgrind::driver().is_some()) {
        let run = |conduct| Probe::get().hetero("run --check kernel").arg(conduct);
        assert_eq!(run("sound").succeeds(), "0: [0, 1, 2, 3]\n");
        for overrun in ["overrun", "past_slice", "past_length"] {
            run(overrun).fails_saying(&["Invalid write of size 4", "Oclgrind found a fault"]);
        }
        run("race").fails_saying(&["data race", "Oclgrind found a fault"]);
    }
}

#[test]
fn a_bad_access_fails_a_checked_test() {
    if has("Oclgrind", oclgrind::driver().is_some()) {
        for test in ["overruns_on_a_rank", "overruns_without_ranks"] {
            let failed = Probe::get().hetero("test --check").arg(test).exits(101);
            let printed = failed.stdout + &failed.stderr;
            assert_says(&printed, &["Invalid write of size 4", "Oclgrind found a fault"]);
        }
    }
}

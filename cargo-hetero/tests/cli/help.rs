//! Help, colour and completions.

use tempfile::TempDir;

use crate::support::{Line, assert_says, hetero, write};

#[test]
fn every_help_has_examples() {
    for verb in ["", "new", "run", "test", "doctor", "completions"] {
        let help = hetero("/", verb).arg("--help").succeeds();
        assert_says(&help, &[&format!("Usage: cargo hetero {verb}"), "Examples:\n"]);
    }
}

#[test]
fn a_wrong_flag_exits_as_cargo_does() {
    for (flags, cause) in [
        ("-n 0", "1 or more"),
        ("-np 2", "write `-n`"),
        ("--env A", "NAME=VALUE"),
        ("--relese", "--release"),
    ] {
        assert_says(&hetero("/", "run").words(flags).exits(1).stderr, &[cause]);
    }
}

#[test]
fn colour_follows_cargos_rules() {
    let is_coloured = |flags, variables: &[(&str, &str)]| {
        let mut line = hetero("/", "new /").words(flags);
        line.0.env_remove("NO_COLOR").envs(variables.iter().copied());
        line.exits(101).stderr.contains('\x1b')
    };
    assert!(!is_coloured("", &[]));
    assert!(is_coloured("", &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured("", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(is_coloured("", &[("CARGO_TERM_COLOR", "always")]));
    assert!(!is_coloured("--color never", &[("CARGO_TERM_COLOR", "always")]));
}

#[test]
fn bash_completes_verbs_flags_and_templates() {
    let folder = TempDir::new().unwrap();
    write(folder.path().join("completions"), &hetero("/", "completions bash").succeeds());
    let press_tab = r#"source ./completions; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _cargo_or_hetero cargo "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [("doc", "doctor"), ("run --host", "--hostfile"), ("new -t p", "pipes")]
    {
        let bash = Line::new("bash", &folder).arg("-c").arg(press_tab).words("bash cargo hetero");
        assert_eq!(bash.words(typed).succeeds().trim(), offered);
    }
}

#[test]
fn zsh_and_fish_complete_under_cargo() {
    assert_says(&hetero("/", "completions zsh").succeeds(), &["_cargo-hetero()", "--hostfile"]);
    assert_says(&hetero("/", "completions fish").succeeds(), &["complete -c cargo", "-l hostfile"]);
}

//! `cargo hetero` as its users meet it: real projects, real launchers and real devices.

#![cfg(target_os = "linux")]

mod check;
mod cores;
mod doctor;
mod help;
mod hostfiles;
mod launching;
mod new;
mod placement;
mod selection;
mod slurm;
mod stopping;
mod support;
mod templates;
mod testing;
mod tracing;
mod tutorial;
mod variables;

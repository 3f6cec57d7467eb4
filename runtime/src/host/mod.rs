//! What this process has on its host: its place among the ranks, its cores, its pages and its
//! settings.

mod cores;
pub mod pages;
pub mod placement;
mod process;
pub mod settings;

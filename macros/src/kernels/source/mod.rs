//! From a program's files to one text, and from that to clang's syntax tree.

pub mod compiler;
pub mod flatten;
mod text;

//! From a program's files to one text, and from that to clang's syntax tree.

pub mod compiler;
pub mod diagnostics;
pub mod edits;
mod file;
pub mod flatten;
pub mod lexer;
pub mod macros;
pub mod pins;
pub mod reserved;
pub mod spelling;

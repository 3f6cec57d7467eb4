//! What libclang tells about a type only by printing it.

use clang::Type;

/// The type as clang prints it, without qualifiers and address spaces.
pub fn unqualified(ty: Type) -> String {
    const QUALIFIERS: [&str; 8] = [
        "const",
        "volatile",
        "restrict",
        "__private",
        "__global",
        "__local",
        "__constant",
        "__generic",
    ];
    let name = ty.get_display_name();
    name.split(' ').filter(|word| !QUALIFIERS.contains(word)).collect::<Vec<_>>().join(" ")
}

/// The packet's type in a pipe type that has no typedef around it.
pub fn packet_name(pipe: Type) -> String {
    let name = unqualified(pipe);
    name.split_once("pipe ").map_or(name.as_str(), |(_, packet)| packet).to_owned()
}

pub fn is_write_end(pipe: Type) -> bool {
    unqualified(pipe).starts_with("write_only")
}

//! A crate of a user's own, with files as people save them, under real cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use hetero_launch::capture;

use crate::drivers::{LIMIT, run};

const MAIN: &str = r#"
#[hetero::kernels("mes noyaux é/main.cl", include = ["shared headers"])]
pub mod saved {}

#[hetero::kernels(concat!(env!("OUT_DIR"), "/made.cl"), source = "
    #include <made.h>
    kernel void put(global int *to) { to[3] = FROM_HEADER + from_source(); }
", include = [env!("OUT_DIR")])]
mod made {}

fn main() -> hetero::Result<()> {
    let device = hetero::Device::new()?;
    let mut values = hetero::DeviceVec::from_elem(&device, 0, 4)?;
    unsafe { saved::load(&device)?.report(1, &mut values)? };
    unsafe { made::load(&device)?.put(1, &mut values)? };
    println!("{:?}", values.to_vec()?);
    Ok(())
}
"#;

const BUILD: &str = r##"
fn main() -> std::io::Result<()> {
    std::env::set_current_dir(std::env::var("OUT_DIR").unwrap())?;
    std::fs::write("made.h", "#define FROM_HEADER 10")?;
    std::fs::write("made.cl", "int from_source(void) { return 5; }")
}
"##;

/// A byte-order mark, CRLF, Latin-1 and no last newline.
const SOURCE: &[u8] = b"\xef\xbb\xbf#include \"the header.h\"\r\n\
    #define TWICE(x) \\\r\n (2 * x)\r\n\
    /** Caf\xe9 [a] <b>\r\n *\r\n *     not_a_doctest();\r\n */\r\n\
    kernel void report(global int *out_values) {\r\n\
    out_values[0] = TWICE(VALUE); out_values[1] = (uchar)\"\\xe9\"[0]; out_values[2] = __LINE__;\r\n\
    } // \xff";

#[test]
fn files_are_embedded_and_an_edit_rebuilds() {
    let folder = tempfile::Builder::new().prefix("a pröject ").tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    };
    let (hetero, target) = (env!("CARGO_MANIFEST_DIR"), env!("CARGO_TARGET_TMPDIR"));
    let manifest = format!(
        "package = {{ name = 'saved', edition = '2024' }}\n\
         dependencies.hetero = {{ path = '{hetero}', default-features = false, features = ['opencl'] }}\n\
         profile.dev.debug = false\n[workspace]"
    );
    write("Cargo.toml", manifest.as_bytes());
    write("Cargo.lock", &fs::read(Path::new(hetero).join("../Cargo.lock")).unwrap_or_default());
    write("src/main.rs", MAIN.as_bytes());
    write("build.rs", BUILD.as_bytes());
    write("mes noyaux é/main.cl", SOURCE);
    let cargo = |verb: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.args([verb, "--quiet", "--offline"]).current_dir(folder.path());
        command.env("CARGO_TARGET_DIR", Path::new(target).join("kernels"));
        command
    };

    let header = "shared headers/the header.h";
    let too_long = vec![b'\n'; 9 << 20];
    let utf16 = b"\xff\xfe#\0d\0";
    let latin1 = b"#define VALUE sizeof(\"caf\xe9\")";
    for (text, words) in [
        (&too_long[..], "limit of 8 MiB"),
        (utf16, "save it as UTF-8"),
        (latin1, "1:22: this string is not valid UTF-8"),
    ] {
        write(header, text);
        let stderr = capture(cargo("build"), LIMIT).unwrap().stderr;
        assert!(stderr.contains(words) && stderr.contains("the header.h"), "{stderr}");
    }
    write(header, b"#define VALUE 1");
    assert_eq!(run(cargo("run")).stdout, "[2, 233, 9, 15]\n");

    write(header, b"\xef\xbb\xbf#pragma once\r#define VALUE 4\r");
    assert_eq!(run(cargo("build")).stderr, "");
    write("build.rs", BUILD.replace('5', "6").as_bytes());
    run(cargo("build"));
    drop(folder);
    assert_eq!(
        run(Command::new(Path::new(target).join("kernels/debug/saved"))).stdout,
        "[8, 233, 9, 16]\n"
    );
}

//! Turns the tables of Thrust's names in the manual into the code of `tests/thrust.rs`.

use std::fmt::Write;
use std::{env, fs};

const PAGE: &str = "../docs/algorithms.md";

fn main() {
    println!("cargo::rerun-if-changed={PAGE}");
    // `cargo package` builds this crate away from the manual, and without its tests.
    let Ok(page) = fs::read_to_string(PAGE) else { return };
    let (_, section) = page.split_once("## Thrust's names").expect("the page has the section");
    let values = section.split("```").nth(1).expect("it starts with the values");
    let values = Vec::from_iter(values.lines().skip(1)).concat();

    let mut code = String::from("[");
    for row in section.lines().filter(|it| it.starts_with('|') && it.contains('`')) {
        let [_, _, call, gives, _] = row.split('|').collect::<Vec<_>>()[..] else {
            panic!("this row should have three cells: {row}");
        };
        let [call, gives] = [call, gives].map(|it| it.trim().replace('`', ""));
        let vectors = "x, keys, out, places, found";
        writeln!(code, "({call:?}, row!({vectors}; {{ {call} }} after {values}), {gives:?}),")
            .unwrap();
    }
    fs::write(env::var("OUT_DIR").unwrap() + "/thrust.rs", code + "]").unwrap();
}

//! Times what `#[hetero::kernels]` adds to `cargo check`, in a crate that is made for it.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

use hetero_benchmarks::{Target, seconds, side_by_side};

const LINES: usize = 2000;
const ADDED_SECONDS: Target = Target::AtMost(0.5);
const GROWTH: Target = Target::AtMost(10.0);

/// Twenty lines each, where `#` stands for a number that makes the names unique.
const PLAIN: &str = "
/** Smooths a row of samples. */
static float weigh_#(float sample, int distance) {
    return sample * exp(-0.5f * distance * distance);
}

kernel void smooth_#(global const Sample *from, global float4 *to, local float *tile,
                     int len, float gain) {
    int i = get_global_id(0), here = get_local_id(0);
    tile[here] = i < len ? from[i].value : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int at = max(here - RADIUS, 0); at < min(here + RADIUS, (int)get_local_size(0)); at++) {
        sum += weigh_#(tile[at], at - here);
    }
    if (i < len) {
        to[i] = (float4)(sum * gain, sqrt(fabs(sum)), from[i].time, 1.0f);
    }
}
";
const WITH_PIPES: &str = "
global atomic_int dropped_# = ATOMIC_VAR_INIT(0);
static void forward_#(write_only pipe Sample out, Sample sample) {
    if (SEND(out, sample) < 0) {
        atomic_fetch_add(&dropped_#, 1);
    }
}

/** Passes on the samples that are loud enough. */
kernel void gate_#(read_only pipe Sample in, write_only pipe Sample out,
                   global const float *floors, float gain) {
    Sample sample;
    for (int round = 0; round < RADIUS && read_pipe(in, &sample) == 0; round++) {
        sample.value *= gain * exp(-0.5f * round);
        if (fabs(sample.value) > floors[get_global_id(0)]) {
            forward_#(out, sample);
        }
    }
}
";
const HEADER: &str = "
#define RADIUS 4
#define SEND(pipe, packet) write_pipe(pipe, &packet)
typedef struct { float value; uint time; } Sample;
";

fn main() -> Result<(), Box<dyn Error>> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folder = workspace.join("target/macro-time");
    fs::create_dir_all(folder.join("src"))?;
    fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("sample.h"), HEADER)?;
    fs::write(
        folder.join("Cargo.toml"),
        "package = { name = 'timed', edition = '2024' }\n\
         dependencies.hetero = { path = '../../runtime', default-features = false, features = ['opencl'] }\n\
         [workspace]",
    )?;

    // Each check follows an edit, as in real work, so rustc's cache is warm.
    let check = |attribute: &str| {
        let run = || {
            fs::write(folder.join("src/lib.rs"), format!("{attribute} pub mod source {{}}"))
                .unwrap();
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["check", "--quiet", "--offline"]).current_dir(&folder);
            seconds(|| assert!(cargo.status().unwrap().success()))
        };
        run();
        run()
    };

    println!("seconds added to `cargo check`: {ADDED_SECONDS}, growth {GROWTH}");
    println!("{:24}{LINES:>8} lines{:>8} lines{:>14}", "", 10 * LINES, "growth");
    for (name, block) in [("OpenCL C 1.2", PLAIN), ("pipes and variables", WITH_PIPES)] {
        for (file, lines) in [("short.cl", LINES), ("long.cl", 10 * LINES)] {
            let blocks = (0..lines / 20).map(|number| block.replace('#', &number.to_string()));
            fs::write(
                folder.join(file),
                format!("#include \"sample.h\"{}", String::from_iter(blocks)),
            )?;
        }
        let [bare, short, long] = side_by_side(
            5,
            [&mut || check(""), &mut || check("#[hetero::kernels(\"short.cl\")]"), &mut || {
                check("#[hetero::kernels(\"long.cl\")]")
            }],
        );
        let [short, long] = [short, long].map(|it| it.median() - bare.median());
        println!(
            "{name:24}{:>14}{long:14.2}{:>14}",
            ADDED_SECONDS.judge(short),
            GROWTH.judge(long / short)
        );
    }
    Ok(())
}

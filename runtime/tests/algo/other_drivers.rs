//! The other tests again, on other OpenCL drivers and in the other shape.

use crate::drivers;

fn gpu_shape() -> (&'static str, std::ffi::OsString) {
    ("HETERO_SHAPE", "gpu".into())
}

#[test]
fn the_gpu_shape_gives_the_same_results() {
    drivers::rerun(
        [gpu_shape()],
        &[
            "primitives::",
            "seeded::",
            "tables::",
            "floats::",
            "limits::the_limit",
            "--skip",
            "host",
        ],
    );
}

#[test]
fn the_gpu_shape_works_with_groups_of_one() {
    let variables = [gpu_shape(), ("POCL_MAX_WORK_GROUP_SIZE", "1".into())];
    drivers::rerun(variables, &["primitives::words"]);
}

#[test]
fn the_gpu_shape_works_with_sub_groups() {
    if let Some(mut variables) = drivers::intel("auto") {
        variables.push(gpu_shape());
        drivers::rerun(variables, &["primitives::", "floats::", "--skip", "host"]);
    }
}

#[test]
fn the_gpu_shape_has_no_race_or_bad_access() {
    if let Some(mut variables) = drivers::oclgrind() {
        // Small groups let short inputs span several tiles and parts.
        variables.extend([gpu_shape(), ("OCLGRIND_MAX_WGSIZE", "8".into())]);
        // The simulator runs one kernel at a time.
        drivers::rerun(
            variables,
            &[
                "primitives::",
                "families::",
                "failures::",
                "seeded::",
                "tables::",
                "of_no_size",
                "--test-threads=1",
            ],
        );
    }
}

#[test]
fn the_cpu_shape_reads_nothing_past_a_table() {
    if let Some(mut variables) = drivers::oclgrind() {
        variables.push(("HETERO_SHAPE", "cpu".into()));
        drivers::rerun(variables, &["tables::no_index", "seeded::unsorted", "--test-threads=1"]);
    }
}

#[test]
fn another_compiler_gives_the_same_results() {
    if let Some(variables) = drivers::intel("auto") {
        drivers::rerun(
            variables,
            &[
                "numbers::",
                "syntax::",
                "own_types::",
                "streams::",
                "tables::",
                "of_no_size",
                "primitives::words",
                // OpenCL does not promise overlap, and on a busy machine this driver may give none.
                "--skip",
                "a_copy_ends_while",
            ],
        );
    }
}

//! `run --trace`, `HETERO_TRACE` and `trace`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Line, Probe, assert_says, checkout, hetero, read, write};

/// The line of the planted program that ends with this comment.
fn line(comment: &str) -> String {
    let mut lines = include_str!("probe/delays.rs").lines();
    format!(
        "src/delays.rs:{}",
        1 + lines.position(|it| it.ends_with(&format!("// {comment}"))).unwrap()
    )
}

struct Traced {
    folder: TempDir,
    printed: String,
    /// What each rank says it has lost.
    lost: Vec<f64>,
    events: Vec<Value>,
    summary: Value,
}

fn traced(code: i32, line: impl FnOnce(&Path) -> Line) -> Traced {
    let folder = tempfile::Builder::new().prefix("a träce ").tempdir().unwrap();
    let path = folder.path().join("job.json");
    let output = line(&path).exits(code);
    let mut lines = Vec::from_iter(output.stdout.lines());
    lines.sort();
    let lost = lines.iter().filter_map(|it| it.split_once(": ")?.1.parse().ok()).collect();
    let printed = hetero(&folder, "trace job.json --html").succeeds();
    let mut file: Value = serde_json::from_str(&read(&path)).unwrap();
    let events = serde_json::from_value(file["traceEvents"].take()).unwrap();
    Traced { folder, printed, lost, events, summary: file["metadata"]["summary"].take() }
}

fn planted(probe: &Probe, ranks: usize, delay: &str) -> Traced {
    traced(0, |path| {
        probe.hetero(&format!("run -n {ranks} --trace")).arg(path).words("-- delay").arg(delay)
    })
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() / expected - 1.0).abs() < 0.1, "{found}, and not {expected}");
}

impl Traced {
    fn named(&self, name: &str) -> Vec<&Value> {
        self.events.iter().filter(|it| it["name"] == name).collect()
    }
}

#[test]
fn a_late_sender_is_named_and_its_message_has_an_arrow() {
    for probe in Probe::all() {
        let job = planted(probe, 3, "sender");
        let (delay, waiter) =
            (&job.summary["delays"][0], format!("recv at {}", line("early receive")));
        assert!(delay["rank"] == 2 && delay["waited_in"] == waiter, "{}", job.printed);
        assert_says(
            &job.printed,
            &["for rank 2", &format!("late to send at {}", line("late send"))],
        );
        assert_near(&job.summary["lines"][0]["time"], job.lost[0]);
        assert_near(&delay["time"], job.lost[0]);

        let expected =
            json!({ "line": line("late send"), "type": "f64", "peer": 0, "tag": 7, "bytes": 800 });
        assert_eq!(
            (&job.named("send")[0]["args"], &job.summary["traffic"]),
            (&expected, &json!([[2, 0, 800]]))
        );
        let [start, end] = job.named("message")[..] else { panic!("one arrow") };
        assert!(start["pid"] == 2 && end["pid"] == 0 && start["ts"].as_f64() <= end["ts"].as_f64());
    }
}

#[test]
fn a_wait_for_several_requests_is_laid_on_their_senders() {
    let job = planted(Probe::get(), 3, "requests");
    assert_says(
        &job.printed,
        &[&format!("for rank 2, longest in wait_all at {}", line("requests"))],
    );
    let times =
        job.summary["delays"].as_array().unwrap().iter().map(|it| it["time"].as_f64().unwrap());
    assert_near(&times.sum::<f64>().into(), job.lost[0] + job.lost[1]);
    assert_eq!(job.named("message").len(), 2 * 6);
}

#[test]
fn rounds_that_start_together_have_arrows() {
    let job = planted(Probe::get(), 2, "rounds");
    assert_eq!((job.named("start_all").len(), job.named("message").len()), (2 * 3, 2 * 6));
}

#[test]
fn the_copies_of_a_halo_are_not_waiting() {
    let job = planted(Probe::get(), 1, "halo");
    assert_near(&job.summary["ranks"][0]["moving"], job.lost[0]);
}

#[test]
fn a_slow_rank_is_named_and_names_stay_text() {
    for probe in Probe::all() {
        let job = planted(probe, 3, "rank");
        assert_says(
            &job.printed,
            &[&format!("for rank 1, longest in all_reduce at {}", line("collective"))],
        );
        assert_near(&job.summary["delays"][0]["time"], job.lost[0] + job.lost[2]);
        assert_near(&job.summary["lines"][0]["time"], job.lost.iter().sum());

        assert_eq!(job.named("<script>\"\u{1b}[2J\n").len(), 9);
        let page = read(job.folder.path().join("job.html"));
        assert!(
            page.contains("&lt;script&gt;&quot;")
                && !page.contains("<script")
                && !page.contains("http")
        );
        assert!(
            job.printed.contains(r#"<script>"\u{1b}[2J\n at src"#)
                && !(page + &job.printed).contains('\u{1b}')
        );
    }
}

#[test]
fn a_slow_kernel_is_named_with_the_devices_time() {
    for probe in Probe::all() {
        let job = planted(probe, 2, "kernel");
        let kernel = &job.summary["kernels"][0];
        assert!(
            kernel["name"] == "slow"
                && kernel["place"] == line("slow kernel")
                && kernel["slowest"][0] == 1,
            "{kernel}"
        );
        assert_near(&kernel["slowest"][1], job.lost[1]);
        assert_eq!(job.summary["delays"][0]["rank"], 1);

        // It lies within the host's wait for it.
        let longest = |name| {
            job.named(name).into_iter().max_by_key(|it| it["dur"].as_f64().unwrap() as u64).unwrap()
        };
        let end = |it: &Value| it["ts"].as_f64().unwrap() + it["dur"].as_f64().unwrap();
        let on_device =
            job.named("slow").into_iter().rfind(|it| it["cat"] == "kernel" && it["pid"] == 1);
        assert!(end(on_device.unwrap()) <= end(longest("finish")) + 1.0);
        assert_eq!(job.named("load")[0]["cat"], "compile");
    }
}

#[test]
fn past_the_limit_the_timeline_is_cut_and_the_totals_are_whole() {
    let job = traced(0, |path| {
        Probe::get()
            .mpiexec("-n 2 --oversubscribe", "delay many")
            .env("HETERO_TRACE", path)
            .env("HETERO_TRACE_LIMIT", "1")
    });
    let mut lines = job.summary["lines"].as_array().unwrap().iter();
    let calls = lines.find(|it| it["name"] == "send_recv").unwrap();
    assert_eq!(
        (&calls["count"], &job.summary["traffic"]),
        (&json!(60_000), &json!([[0, 1, 600_000], [1, 0, 600_000]]))
    );
    assert!(
        (1000..15_000).contains(&job.named("send_recv").len())
            && job.named("the timeline is cut here").len() == 2
    );
    assert_says(&job.printed, &["timeline of 2 rank(s) is cut"]);
}

#[test]
fn a_job_that_fails_or_is_stopped_shows_where_each_rank_was() {
    let probe = Probe::get();
    let job =
        traced(134, |path| probe.hetero("run -n 2 --trace").arg(path).words("-- delay stuck"));
    let waiting = format!("Rank 0 was stopped in recv at {}, with rank 1.", line("stuck"));
    assert_says(&job.printed, &[&waiting, "Rank 1 was stopped in its own code in doomed at"]);
    assert_eq!(job.named("recv")[0]["args"]["unfinished"], true);

    let job = traced(101, |path| probe.hetero("run -n 2 --trace").arg(path).words("-- fail"));
    assert_says(&job.printed, &["Rank 1 was stopped"]);
}

#[test]
fn a_program_without_mpi_is_traced_on_each_stream() {
    let probe = Probe::get();
    let job = traced(0, |path| probe.hetero("run --example streams --trace").arg(path));
    let tracks = Vec::from_iter(
        job.named("thread_name").iter().map(|it| it["args"]["name"].as_str().unwrap()),
    );
    assert_eq!(tracks, ["host", "stream 0", "stream 1"]);
    let on_device =
        |name| job.named(name).into_iter().filter(|it| it["cat"] == "kernel").collect::<Vec<_>>();
    let (fills, kernels) = (on_device("fill"), on_device("amplify"));
    assert!(fills.len() == 8 && kernels.len() == 8 && fills[0]["tid"] != kernels[0]["tid"]);
}

#[test]
fn a_path_that_cannot_take_the_trace_is_refused_before_the_job() {
    let (probe, folder) = (Probe::get(), TempDir::new().unwrap());
    let (nowhere, input) = (folder.path().join("no/trace.json"), folder.path().join("input.dat"));
    write(&input, "precious");
    for (path, words) in
        [(&*nowhere, "cannot write"), (&input, "is not a trace"), (folder.path(), "cannot write")]
    {
        let output = probe.hetero("run --trace").arg(path).words("-- size").exits(101);
        assert!(output.stdout.is_empty() && output.stderr.contains(words), "{}", output.stderr);
    }
    assert_eq!(read(input), "precious");
    let output = probe.mpiexec("-n 1", "size").env("HETERO_TRACE", nowhere).exits(1);
    assert!(
        output.stdout.is_empty() && output.stderr.contains("HETERO_TRACE: cannot write"),
        "{}",
        output.stderr
    );
}

#[test]
fn only_heteros_own_files_are_replaced() {
    let (folder, _) = stored();
    let at = |name| folder.path().join(name);
    for (name, text) in [
        ("ranks.json", r#"{"traceEvents":[{"ph":"X"}]}"#),
        ("ranks.html", "<!DOCTYPE html>\n<p>Ours"),
    ] {
        write(at(name), text);
        hetero(&folder, "trace ranks.json --html").fails_saying(&[name, "left alone"]);
        assert_eq!(read(at(name)), text);
        fs::remove_file(at(name)).unwrap();
    }
    fs::rename(at("ranks.json"), at("elsewhere")).unwrap();
    std::os::unix::fs::symlink("elsewhere", at("ranks.json")).unwrap();
    for _ in 0..2 {
        Probe::get().hetero("run --html --trace").arg(at("ranks.json")).words("-- size").succeeds();
    }
    assert!(at("ranks.json").is_symlink() && !read(at("elsewhere")).contains("late"));
}

#[test]
fn a_child_leaves_its_parents_trace_alone() {
    let job = planted(Probe::get(), 1, "child");
    assert!(job.named("parent").len() == 1 && job.named("early").is_empty());
}

#[test]
fn ranks_that_learn_their_numbers_late_keep_their_parts() {
    let job = traced(0, |path| {
        Probe::get().mpiexec("-n 4 --oversubscribe", "early").env("HETERO_TRACE", path)
    });
    let ranks = Vec::from_iter(job.named("early").iter().map(|it| it["pid"].clone()));
    assert_eq!(ranks, [0, 1, 2, 3]);
}

/// Copies of a trace of version 1, and of the parts that it was made of.
fn stored() -> (TempDir, PathBuf) {
    let (folder, from) =
        (TempDir::new().unwrap(), checkout().join("cargo-hetero/tests/cli/stored"));
    Line::new("cp", "/").arg("-r").arg(from.join(".")).arg(folder.path()).succeeds();
    let part = folder.path().join("ranks.json.parts/1");
    (folder, part)
}

#[test]
fn traces_of_version_1_open_whole() {
    let (folder, _) = stored();
    for name in ["merged", "ranks"] {
        let printed = hetero(&folder, &format!("trace --html {name}.json")).succeeds();
        assert_eq!(printed, read(folder.path().join("summary.txt")));
        assert_says(
            &read(folder.path().join(name).with_extension("html")),
            &["800 bytes from 2, for 0", "<title>recv: "],
        );
    }
}

#[test]
fn a_damaged_trace_is_an_error_that_names_the_cause() {
    let (folder, part) = stored();
    let (whole, merged) = (fs::read(&part).unwrap(), read(folder.path().join("merged.json")));
    let changed = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, words) in [
        (changed(0, 1), "does not start"),
        (changed(8, 2), "version is 2"),
        (whole[..200].into(), "cut short"),
        (changed(96, 99), "record 2 is of no known kind"),
    ] {
        fs::write(&part, bytes).unwrap();
        hetero(&folder, "trace ranks.json").fails_saying(&["parts/1` is damaged", words]);
    }
    let newer = merged.replace("\"hetero\":1", "\"hetero\":2");
    for (text, words) in [
        (&merged[..900], "EOF while parsing"),
        ("{\"traceEvents\":[]}", "not written by hetero"),
        (&newer, "version is 2"),
        ("", "EOF"),
    ] {
        write(folder.path().join("bad.json"), text);
        hetero(&folder, "trace bad.json").fails_saying(&["bad.json` is not a whole trace", words]);
    }
    hetero(&folder, "trace absent.json").fails_saying(&["cannot read", "absent.json"]);
}

#[test]
fn no_damaged_byte_makes_the_reader_panic() {
    let whole = fs::read(stored().0.path().join("ranks.json.parts/0")).unwrap();
    for at in (7..whole.len()).step_by(4) {
        let (folder, part) = stored();
        fs::write(
            part.with_file_name("0"),
            [&whole[..at], &[whole[at] ^ 0x81], &whole[at + 1..]].concat(),
        )
        .unwrap();
        let output = hetero(&folder, "trace ranks.json --html").0.output().unwrap();
        assert!(!String::from_utf8_lossy(&output.stderr).contains("panicked"), "{at}: {output:?}");
    }
}

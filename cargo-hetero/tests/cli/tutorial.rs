//! Follows the tutorial, with the code and the results that stand on its page.

use hetero_launch::oclgrind;
use tempfile::TempDir;

use crate::support::{
    assert_says, checkout, has, hetero, lock_as_the_checkout, read, shared_target, write,
};

#[test]
fn the_tutorial_prints_what_it_says() {
    let page = read(checkout().join("docs/tutorial.md"));
    let blocks = |language: &str| {
        let blocks = page.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
        Vec::from_iter(blocks.filter(|it| it.0 == language).map(|it| it.1))
    };
    let (kernel, rust, printed) = (blocks("c")[0], blocks("rust"), blocks("text"));

    let parent = TempDir::new().unwrap();
    hetero(&parent, "new balls").succeeds();
    let project = parent.path().join("balls");
    lock_as_the_checkout(&project);
    let hetero = |words| hetero(&project, words).env("CARGO_TARGET_DIR", shared_target());
    let save = |kernel: &str, program: &str| {
        write(project.join("kernels/fall.cl"), kernel);
        write(project.join("src/main.rs"), program);
    };
    assert_eq!(hetero("run -n 2").succeeds(), printed[0]);

    save("", rust[0]);
    assert_eq!(hetero("run -n 3").succeeds(), printed[1]);
    save("", &rust[0].replace("10.0, 1000", "10.0, 999"));
    assert_says(&hetero("run -n 1").exits(1).stderr, &[printed[2].trim()]);

    let (start, end) =
        (rust[0].find("    let (pulls").unwrap(), rust[0].find("    Ok(balls)").unwrap());
    let in_c = [&rust[0][..start], rust[2], &rust[0][end..], rust[1], rust[3]].concat();
    save(kernel, &in_c);
    assert_eq!(hetero("run -n 3").succeeds(), printed[1]);
    assert_says(&hetero("test").succeeds(), &["ok. 1 passed"]);

    assert_says(
        &hetero("run -n 2 --trace --html").exits(0).stderr,
        &["src/main.rs:", "trace.html"],
    );

    save(&kernel.replace("ball->height", "ball->altitude"), &in_c);
    hetero("run").fails_saying(&["kernels/fall.cl:4:11", "altitude"]);
    if has("Oclgrind", oclgrind::driver().is_some()) {
        save(kernel, &in_c.replace("fall(balls.len(),", "fall(balls.len() + 1,"));
        let reports = hetero("run -n 2 --check").exits(101).stderr;
        assert_says(&reports, &["Invalid read", "of kernels/fall.cl"]);
        assert!(reports.matches("Invalid ").count() <= 6, "{reports}");
    }
}

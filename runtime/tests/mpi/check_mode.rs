//! What `HETERO_CHECK=1` finds.

use std::time::Duration;
use std::{process, thread};

use crate::support::{CHECKED, assert_says, job};

#[test]
fn ranks_that_all_wait_say_where_and_for_what() {
    let line = line!();
    let job = job(3, &CHECKED, |world| {
        world.barrier()?;
        thread::spawn(|| {
            thread::sleep(Duration::from_secs(5));
            process::exit(1)
        });
        match world.rank() {
            2 => world.barrier(),
            rank => world.recv::<u8>(1 - rank, 7).map(drop),
        }
    });
    let at = |offset| format!("at {}:{}: has waited 3 s for", file!(), line + offset);
    let waits = [
        format!("rank 0: recv {} a message from rank 1 with tag 7", at(9)),
        format!("rank 1: recv {} a message from rank 0 with tag 7", at(9)),
        format!("rank 2: barrier {} the other ranks", at(8)),
    ];
    assert_says(&job.stderr, &waits.each_ref().map(String::as_str));
}

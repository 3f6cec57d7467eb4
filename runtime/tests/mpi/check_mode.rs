//! What `HETERO_CHECK=1` finds.

use std::time::Duration;
use std::{process, thread};

use hetero::ErrorKind::Mismatch;
use hetero::ops::Sum;

use crate::support::{CHECKED, assert_clean, assert_fails, assert_says, job};

#[hetero::datatype]
#[derive(Debug, Default)]
struct Position([f32; 2]);

#[hetero::datatype]
#[derive(Debug, Default)]
struct Cell(u32, u32);

mod older {
    #[hetero::datatype]
    #[derive(Debug, Default)]
    pub struct Cell(u32, i32);
}

#[test]
fn a_message_of_another_type_names_both() {
    assert_clean(&job(2, &CHECKED, |world| {
        if world.rank() == 0 {
            for len in [1, 1, 1, 1, 2000, 2000, 2000] {
                world.send(&vec![Position::default(); len], 1, 4)?;
            }
            return world.send_value(older::Cell::default(), 1, 4);
        }
        let both = ["rank 0 sent `Position` with tag 4, but this rank receives `Cell`"];
        let mut cells = vec![Cell::default(); 2000];
        assert_fails(world.recv::<Cell>(0, 4), Mismatch, &both);
        assert_fails(world.recv_value::<Cell>(0, 4), Mismatch, &both);
        assert_fails(world.irecv(&cells[..1], 0, 4)?.wait(), Mismatch, &both);
        assert_fails(world.recv_init(&cells[..1], 0, 4)?.start()?.wait(), Mismatch, &both);
        assert_fails(world.recv_into(&mut cells, 0, 4), Mismatch, &both);
        // Some transports deliver nothing of a message that is far too long, not even its label.
        let cut = world.irecv(&cells[..1], 0, 4)?.wait().unwrap_err().to_string();
        assert!(cut.contains(both[0]) || cut.contains("but the buffer holds 1"), "{cut}");
        assert_fails(world.irecv(cells, 0, 4)?.wait(), Mismatch, &both);
        assert_fails(world.recv::<Cell>(0, 4), Mismatch, &["`Cell`, which has other fields"]);
        Ok(())
    }));
}

#[test]
fn a_collective_of_another_type_call_or_root_names_both() {
    assert_clean(&job(2, &CHECKED, |world| {
        let (types, calls) = (["`Position`", "`Cell`"], ["`barrier`", "`all_reduce`"]);
        if world.rank() == 0 {
            assert_fails(world.all_gather(&[Position::default()]), Mismatch, &types);
            assert_fails(world.all_reduce(1.0_f32, Sum), Mismatch, &["`f32`", "`i32`"]);
            assert_fails(world.barrier(), Mismatch, &calls);
        } else {
            assert_fails(world.all_gather(&[Cell::default()]), Mismatch, &types);
            assert_fails(world.all_reduce(1_i32, Sum), Mismatch, &["`f32`", "`i32`"]);
            assert_fails(world.all_reduce(1, Sum), Mismatch, &calls);
        }
        assert_fails(world.broadcast_value(1, world.rank()), Mismatch, &["root 0", "root 1"]);
        Ok(())
    }));
}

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

#[test]
fn a_message_that_nobody_receives_is_named_and_does_not_hold_up_the_end() {
    let job = job(2, &CHECKED, |world| match world.rank() {
        0 => world.isend(vec![1_u8; 1 << 23], 1, 6).map(drop),
        _ => world.probe::<u8>(0, 6).map(drop),
    });
    assert_eq!(job.code, Some(0), "{}", job.stderr);
    assert_says(&job.stderr, &["rank 1: never received a message from rank 0 with tag 6"]);
}

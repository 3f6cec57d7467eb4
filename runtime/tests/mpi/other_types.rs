//! With no setting, ranks that name different types get an error with both.

use hetero::ErrorKind::Mismatch;
use hetero::mpi::Any;

use crate::support::{UNCHECKED, assert_clean, assert_fails, job};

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

mod roomier {
    #[hetero::datatype]
    #[derive(Debug, Default)]
    #[repr(align(16))]
    pub struct Cell(u32, u32);
}

#[test]
fn a_message_of_another_type_names_both() {
    const LENS: [usize; 4] = [0, 1, 2000, 100_000];
    assert_clean(&job(2, &UNCHECKED, |world| {
        if world.rank() == 0 {
            for len in LENS {
                (0..6).try_for_each(|_| world.send(&vec![Position::default(); len], 1, 4))?;
            }
            return world.send_value(older::Cell::default(), 1, 4);
        }
        let both = ["rank 0 sent `Position` with tag 4, but this rank receives `Cell`"];
        for len in LENS {
            let mut cells = vec![Cell(7, 7); len];
            assert_fails(world.probe::<Cell>(Any, Any), Mismatch, &both);
            assert_fails(world.recv::<Cell>(0, 4), Mismatch, &both);
            assert_fails(world.recv_value::<Cell>(0, 4), Mismatch, &both);
            assert_fails(world.recv_into(&mut cells, 0, 4), Mismatch, &both);
            assert_fails(world.irecv([Cell::default()], 0, 4)?.wait(), Mismatch, &both);
            assert_fails(world.irecv(cells.clone(), 0, 4)?.wait(), Mismatch, &both);
            let mut inbox = world.recv_init(cells.clone(), 0, 4)?;
            assert_fails(inbox.start()?.wait(), Mismatch, &both);
            assert!(cells.iter().chain(inbox.buffer()).all(|it| (it.0, it.1) == (7, 7)));
        }
        assert_fails(
            world.recv::<Cell>(0, 4),
            Mismatch,
            &["`Cell`, which is defined in another way"],
        );
        Ok(())
    }));
}

#[test]
fn a_collective_of_another_type_names_both() {
    fn each<T: hetero::Datatype + Default + std::fmt::Debug>(world: &hetero::Comm) {
        let (both, value) = (["`Position`", "`Cell`"], T::default());
        assert_fails(world.broadcast_value(value, 0), Mismatch, &both);
        assert_fails(world.gather_value(value, 0), Mismatch, &both);
        assert_fails(world.all_gather_value(value), Mismatch, &both);
        assert_fails(world.scatter_value(&[value; 3], 0), Mismatch, &both);
        assert_fails(world.all_reduce(value, |a: T, _| a), Mismatch, &both);
        assert_fails(world.exclusive_scan(value, |a: T, _| a), Mismatch, &both);
        for len in [3, 30_000] {
            let mut data = vec![value; len];
            assert_fails(world.broadcast(&data, 0), Mismatch, &both);
            assert_fails(world.broadcast_into(&mut data, 0), Mismatch, &both);
            assert_fails(world.all_gather(&data), Mismatch, &both);
            assert_fails(world.all_to_all_into(&data.clone(), &mut data), Mismatch, &both);
            assert_fails(world.route(&data, |_| 0), Mismatch, &both);
            assert_fails(world.reduce_each(&mut data, |a: T, _| a, 0), Mismatch, &both);
        }
    }
    assert_clean(&job(3, &UNCHECKED, |world| {
        if world.rank() == 2 {
            each::<Position>(world);
        } else {
            each::<Cell>(world);
        }
        world.barrier()
    }));
}

/// One of the two would move whole shares, and the other pieces.
#[hetero::test]
fn one_type_in_two_layouts_is_moved_or_refused(world: &hetero::Comm) -> hetero::Result<()> {
    fn each<T: hetero::Datatype + Default>(world: &hetero::Comm) -> hetero::Result<()> {
        let data = vec![T::default(); 200_000];
        let swapped = world.all_to_all_into(&data, &mut data.clone());
        assert_fails(swapped, Mismatch, &["defined in another way"]);
        assert_eq!(world.all_gather(&data)?.len(), 400_000);
        Ok(())
    }
    if world.rank() == 0 { each::<Cell>(world) } else { each::<roomier::Cell>(world) }
}

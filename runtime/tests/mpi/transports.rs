//! What depends on the library's transport. `scripts/test-libfabric` runs these on another.

use std::fs;

use hetero::ErrorKind::Length;
use hetero::{Comm, Result};
use tempfile::TempDir;

use crate::support::{
    LIMIT, Record, TYPED, UNCHECKED, assert_clean, assert_fails, assert_says, command, job,
    on_both_wires, records,
};

/// Each length is on one side of a change in how data travels.
#[hetero::test]
fn messages_of_every_size_are_exact(world: &Comm) -> Result<()> {
    fn check<T: hetero::Datatype + Default + PartialEq>(comm: &Comm, sent: Vec<T>) -> Result<()> {
        let mut buffer = vec![T::default(); sent.len() + 1];
        if comm.rank() == 0 {
            (0..3).try_for_each(|_| comm.send(&sent, 1, 0))?;
            return (0..2).try_for_each(|_| comm.isend(&sent[..], 1, 0)?.wait().map(drop));
        }
        assert!(comm.recv::<T>(0, 0)? == sent);
        assert_eq!(comm.recv_into(&mut buffer, 0, 0)?.len, sent.len());
        assert!(buffer[..sent.len()] == sent && buffer[sent.len()] == T::default());
        assert!(comm.irecv(vec![T::default(); sent.len() + 1], 0, 0)?.wait()? == sent);
        assert!(comm.irecv(vec![T::default(); sent.len()], 0, 0)?.wait()? == sent);
        assert!(comm.recv::<T>(0, 0)? == sent);
        Ok(())
    }
    on_both_wires(world, |comm| {
        for bytes in [0, 4000, 4001, 4097, 8193, 1 << 16, (1 << 16) + 1, 1 << 19, (1 << 19) + 22] {
            check(comm, Vec::from_iter((0..bytes).map(|it| (it % 251) as u8)))?;
            check(comm, Vec::from_iter((0..bytes / 4).map(|it| char::from(it as u8))))?;
            check::<Record>(comm, records(0, 0..bytes / 21))?;
        }
        Ok(())
    })
}

#[test]
#[cfg(target_os = "linux")]
fn many_empty_messages_take_no_address_space() {
    let mapped_pages = || -> usize {
        fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse().unwrap()
    };
    assert_clean(&job(2, &UNCHECKED, |world| {
        on_both_wires(world, |comm| {
            let (other, mut buffer) = (1 - comm.rank(), [0_u8; 8]);
            let mut rounds = |count| {
                (0..count).try_for_each(|_| {
                    comm.send_recv_into(&[0_u8; 0], other, &mut buffer, other, 0)?;
                    let receiving = comm.irecv(vec![0_u8; 100_000], other, 0)?;
                    comm.send(&[0_u8; 0], other, 0).and(receiving.wait().map(drop))
                })
            };
            rounds(20)?;
            let before = mapped_pages();
            rounds(200)?;
            // A leak of the shorter buffer's landing area would take 400 pages.
            assert!(mapped_pages() < before + 200);
            Ok(())
        })
    }));
}

#[hetero::test]
fn calls_go_on_after_a_request_that_was_too_short(world: &Comm) -> Result<()> {
    for len in [9, 5000, 1 << 20] {
        let sizes = format!("sent {len} `u8`s with tag 0, but the buffer holds 8");
        match world.rank() {
            0 => world.send(&vec![1_u8; len], 1, 0)?,
            _ => assert_fails(world.irecv([0_u8; 8], 0, 0)?.wait(), Length, &[&sizes]),
        }
        assert_eq!(world.all_gather(&vec![2_u8; len])?, vec![2; 2 * len]);
    }
    Ok(())
}

#[test]
fn a_typed_request_that_is_too_short_is_an_error_or_ends_the_job() {
    let job = job(2, &TYPED, |world| {
        match world.rank() {
            0 => world.send(&[1_u8; 9], 1, 0)?,
            _ => eprintln!("{}", world.irecv([0_u8; 8], 0, 0)?.wait().unwrap_err()),
        }
        world.barrier()
    });
    assert!(job.code.is_some(), "{job:?}");
    assert_says(&job.stderr, &["rank 1: ", "`u8`s with tag 0, but the buffer holds 8"]);
}

/// The site's file makes the choice, so the ranks' variables say nothing of it.
#[test]
fn open_mpis_own_choice_of_ucx_needs_no_setting() {
    let report = || hetero::mpi::run(|world| println!("{world:?}"));
    let mut command = command(2, &[], report);
    if size_of::<hetero::mpi::interop::mpi::ffi::MPI_Comm>() == size_of::<i32>() {
        return assert_says(
            &hetero_launch::capture(command, LIMIT).unwrap().stdout,
            &["Truncates"],
        );
    }
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("site.conf");
    command.env_remove("OMPI_MCA_pml").env("OMPI_MCA_mca_base_param_files", &file);
    fs::write(&file, "pml_ucx_tls = any\npml_ucx_devices = any\nmtl = ^ofi,psm,psm2\nosc = ^ucx\n")
        .unwrap();
    assert_says(&hetero_launch::capture(command, LIMIT).unwrap().stdout, &["Truncates"]);
}

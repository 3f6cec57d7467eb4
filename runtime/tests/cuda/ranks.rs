//! Device vectors between two ranks, with and without an MPI library that takes their addresses.

use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use hetero::__private::linked_library;
use hetero::mpi::Wire;
use hetero::ops::Sum;
use hetero::{Comm, Device, DeviceVec, ErrorKind, Result, algo, op};
use hetero_launch::Job;

use crate::drivers::{LIMIT, run};
use crate::support::{FOLDER, assert_fails, emulated, only_this_test};

const IS_RANK: &str = "HETERO_TEST_IS_RANK";
/// Long enough to be sent from the device.
const LEN: usize = 50_000;

#[hetero::kernels(language = "cuda", source = "__device__ unsigned table[50000];")]
mod table {}

/// Runs `body` on two ranks. With `claims`, their library is `cuda_aware.c`, which says those.
fn on_ranks(claims: Option<&str>, setting: &str, body: fn(&Comm, &Device) -> Result<()>) {
    emulated(&[("HETERO_CUDA_MPI", setting), ("CUDA_EMULATOR_CARDS", "2")], || {
        if env::var_os(IS_RANK).is_some() {
            hetero::mpi::run(|world| body(world, &Device::new()?));
            return Ok(());
        }
        let (mut job, folder) =
            (Job::new(env::current_exe().unwrap(), 2), tempfile::tempdir().unwrap());
        job.arguments.extend(only_this_test().map(OsString::from));
        job.env.insert(IS_RANK.into(), "1".into());
        if let Some(claims) = claims {
            let library = folder.path().join("libcuda_aware.so");
            let mut compiler = Command::new(env!("HETERO_MPI_COMPILER"));
            compiler
                .args([&format!("{FOLDER}/cuda_aware.c"), "-shared", "-fPIC", "-o"])
                .arg(&library);
            run(compiler);
            job.env
                .extend([("LD_PRELOAD".into(), library.into()), ("CLAIMS".into(), claims.into())]);
        }
        let output = job.capture(&linked_library().launcher().unwrap(), LIMIT).unwrap();
        let passes = output.stdout.matches("ok. 1 passed").count();
        assert_eq!((output.code, passes), (Some(0), 2), "{}{}", output.stdout, output.stderr);
        Ok(())
    });
}

/// How many of the device's addresses MPI has been given since the last call.
fn addresses_taken() -> usize {
    // SAFETY: `cuda_aware.c` gives the function this type.
    let counter = unsafe {
        libloading::os::unix::Library::this().get::<extern "C" fn() -> usize>(b"addresses_taken")
    };
    counter.map_or(0, |count| count())
}

/// A vector whose kernel has yet to run.
fn numbers(device: &Device, first: usize) -> Result<DeviceVec<u32>> {
    let mut numbers = DeviceVec::from_elem(device, 0, LEN)?;
    algo::tabulate(&mut numbers, op!(|i: usize| (first + i) as u32)).map(|()| numbers)
}

fn are_numbers(found: &[u32], first: usize) -> bool {
    found.iter().copied().eq((first..first + found.len()).map(|it| it as u32))
}

/// Returns how many addresses MPI took for plain numbers, and for all else.
fn trade(comm: &Comm, device: &Device) -> Result<[usize; 2]> {
    let (rank, other) = (comm.rank(), 1 - comm.rank());
    assert_eq!(hetero::cuda::ordinal(device), rank);
    let (ours, mut theirs) = (numbers(device, rank)?, numbers(device, 9)?);
    comm.send_recv_into(&ours.slice(5..), other, &mut theirs.slice_mut(2..), other, 0)?;
    let found = theirs.to_vec()?;
    assert!(
        are_numbers(&found[2..LEN - 3], other + 5)
            && found[1] == 10
            && are_numbers(&found[LEN - 3..], LEN + 6)
    );
    assert!(are_numbers(&comm.send_recv(&ours, other, other, 0)?, other));
    let mut shared = numbers(device, 7 * rank)?;
    comm.broadcast_into(&mut shared, 1)?;
    assert!(are_numbers(&shared.to_vec()?, 7));
    let plain = addresses_taken();

    let padded = DeviceVec::from_elem(device, (rank as u8, 0.5), LEN)?;
    let mut landed = padded.try_clone()?;
    comm.send_recv_into(&padded, other, &mut landed, other, 0)?;
    assert_eq!(landed.get(LEN - 1)?, (other as u8, 0.5));
    let (flags, mut copy) = (
        DeviceVec::from_elem(device, true, 2 * LEN)?,
        DeviceVec::from_elem(device, false, 2 * LEN)?,
    );
    comm.send_recv_into(&flags, other, &mut copy, other, 0)?;
    assert_eq!(algo::count(&copy, true)?, 2 * LEN);
    let mut kernels = table::load(device)?;
    comm.send_recv_into(&vec![5_u32; LEN], other, &mut kernels.table(), other, 0)?;
    assert_eq!(kernels.table().get(LEN - 1)?, 5);
    let too_long = comm.send_recv_into(&vec![0_u32; LEN + 1], other, &mut theirs, other, 0);
    assert_fails(too_long, ErrorKind::Length, &["50001"]);
    comm.all_reduce_each(&mut shared, Sum)?;
    assert_eq!(shared.get(LEN - 1)?, 2 * (LEN as u32 + 6));
    Ok([plain, addresses_taken()])
}

fn is_staged(world: &Comm, device: &Device) -> Result<()> {
    trade(world, device).map(|taken| assert_eq!(taken, [0, 0]))
}

#[test]
fn vectors_go_through_the_host() {
    on_ranks(None, "auto", is_staged);
}

#[test]
fn plain_elements_go_directly_where_the_library_can() {
    on_ranks(Some("built and on"), "auto", |world, device| {
        for wire in [Wire::Packed, Wire::Typed] {
            let comm = world.duplicate()?;
            comm.set_wire(wire);
            assert_eq!(trade(&comm, device)?, [3, 0]);
        }
        Ok(())
    });
}

#[test]
fn support_that_is_switched_off_is_not_used() {
    on_ranks(Some("built"), "auto", is_staged);
}

#[test]
fn the_user_can_refuse_the_direct_way() {
    on_ranks(Some("built and on"), "staged", is_staged);
}

/// The sender copies what it has offered, and the receiver finds it already on the host.
#[test]
fn a_direct_message_outlasts_an_absent_receiver_and_a_dropped_request() {
    on_ranks(Some("built and on"), "auto", |world, device| {
        if world.rank() == 0 {
            let mut sent = numbers(device, 3)?;
            world.send(&sent, 1, 0)?;
            algo::fill(&mut sent, 0).and_then(|()| device.finish())?;
            assert_eq!(addresses_taken(), 0);
            return world.send_value(0_u8, 1, 1);
        }
        thread::sleep(Duration::from_secs(4));
        let request = world.irecv(vec![0_u32; LEN], 0, 0)?;
        world.recv_value::<u8>(0, 1)?;
        drop(request);
        let mut landed = numbers(device, 0)?;
        world.recv_into(&mut landed, 0, 0)?;
        assert!(are_numbers(&landed.to_vec()?, 3));
        Ok(())
    });
}

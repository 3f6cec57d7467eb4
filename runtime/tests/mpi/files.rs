//! Arrays in `.npy` files, which NumPy reads and writes too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hetero::vector::Half;
use hetero::{Comm, ErrorKind, Result};

use crate::grids::cells;
use crate::support::{Record, UNCHECKED, assert_fails, job, record, records};

/// A new folder, whose name some libraries would take for a kind of file system if it is `odd`.
fn folder(comm: &Comm, odd: bool) -> Result<PathBuf> {
    let name = format!(
        "files{}{}",
        if odd { ": größe " } else { "" },
        comm.broadcast_value(std::process::id(), 0)?
    );
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    on_first(comm, || fs::create_dir_all(&folder).unwrap()).map(|()| folder)
}

fn on_first(comm: &Comm, work: impl FnOnce()) -> Result<()> {
    comm.barrier()?;
    (comm.rank() == 0).then(work);
    comm.barrier()
}

fn has_numpy() -> bool {
    let found = Command::new("/usr/bin/python3").args(["-c", "import numpy"]).output();
    let has = found.is_ok_and(|it| it.status.success());
    assert!(has || env::var_os("HETERO_TEST_NO_SKIP").is_none(), "this test needs NumPy");
    if !has {
        eprintln!("skipped: this test needs NumPy");
    }
    has
}

fn numpy(comm: &Comm, folder: &Path, statements: &[&str]) -> Result<()> {
    on_first(comm, || {
        let script = format!("from numpy import *; {}", statements.join("; "));
        assert!(
            Command::new("/usr/bin/python3")
                .args(["-c", &script])
                .current_dir(folder)
                .status()
                .unwrap()
                .success()
        );
    })
}

#[hetero::test(ranks = 4, timeout = 120)]
fn a_file_of_three_ranks_loads_on_four(world: &Comm) -> Result<()> {
    let three = world.split((world.rank() == 0).into())?;
    for (shape, odd) in [([5, 7, 3], true), ([90, 101, 110], false)] {
        let folder = folder(world, odd)?;
        let path = folder.join("a.npy");
        let contents = |block, is_whole: bool| {
            let cells = cells(block, shape, [false; 3]).into_iter();
            Vec::from_iter(cells.map(|(at, is_owned)| {
                at.filter(|_| is_owned && is_whole).map_or(record(9, 9), |it| record(1, it))
            }))
        };
        if world.rank() > 0 {
            let block = three.cartesian_with([1, 3, 1], [false; 3])?.block(shape, 2)?;
            let values = Vec::from_iter(
                cells(&block, shape, [false; 3]).iter().map(|it| record(1, it.0.unwrap_or(0))),
            );
            // The second replaces the first.
            block
                .save(&path, &vec![Record::default(); values.len()])
                .and(block.save(&path, &values))?;
        }
        let block = world.cartesian_with([2, 1, 2], [false; 3])?.block(shape, 1)?;
        let mut values = contents(&block, false);
        block.load_into(&path, &mut values)?;
        assert!(values == contents(&block, true));
        assert_eq!(fs::read_dir(&folder)?.count(), 1);
        on_first(world, || fs::remove_dir_all(&folder).unwrap())?;
    }
    Ok(())
}

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Mixed {
    größe: Half,
    pair: (bool, char),
    grid: [[i16; 2]; 1],
}

#[hetero::test(ranks = 3, timeout = 120)]
fn numpy_and_hetero_read_each_other(world: &Comm) -> Result<()> {
    if !has_numpy() {
        return Ok(());
    }
    let (folder, rank) = (folder(world, false)?, world.rank());
    let mixed = Mixed { größe: Half::from_f32(1.5), pair: (true, 'é'), grid: [[-1, 2]] };
    world.save(folder.join("records.npy"), &records(1, [0..0, 0..4, 4..5][rank].clone()))?;
    world.save(folder.join("mixed.npy"), &[mixed])?;
    world.save(folder.join("points.npy"), &[[rank as f32, 0.5]])?;
    numpy(
        world,
        &folder,
        &[
            "r, m, p = load('records.npy'), load('mixed.npy'), load('points.npy')",
            "assert r['id'].tolist() == [0, 1, 2, 3, 4] and r['position'][3].tolist() == [3, -0.5]",
            "assert m['größe'][2] == 1.5 and m['pair']['f1'][0] == 'é' and m['grid'].shape == (3, 1, 2)",
            "assert p.tolist() == [[0, 0.5], [1, 0.5], [2, 0.5]]",
            "other = dtype([('id', '>u4'), ('origin', 'u1'), ('position', '>f8', 2)], align=True)",
            "save('other.npy', array([(it['id'], it['origin'], it['position']) for it in r], other))",
            "save('mixed.npy', m.astype(m.dtype.newbyteorder()))",
            "a = arange(12.0).reshape(3, 4)",
            "save('c.npy', a); save('fortran.npy', asfortranarray(a)); save('single.npy', a.astype('f4'))",
            "save('objects.npy', a.astype(object)); savez('zip.npz', a); save('bools.npy', full(3, 2, 'u1').view('?'))",
        ],
    )?;
    assert_eq!(
        world.load::<Record>(folder.join("other.npy"))?,
        records(1, [0..2, 2..4, 4..5][rank].clone())
    );
    assert_eq!(world.load::<Mixed>(folder.join("mixed.npy"))?, [mixed]);
    assert_fails(world.load::<bool>(folder.join("bools.npy")), ErrorKind::InvalidData, &["bool"]);

    let (block, mut row) = (world.cartesian([false; 2])?.block([3, 4], 0)?, [0.0; 4]);
    block.load_into(folder.join("c.npy"), &mut row)?;
    assert_eq!(row, [0, 1, 2, 3].map(|it| (4 * rank + it) as f64));
    for (name, cause) in [
        ("fortran.npy", "Fortran order"),
        ("single.npy", "'<f4'"),
        ("objects.npy", "another type"),
        ("zip.npz", "archive"),
    ] {
        assert_fails(
            block.load_into(folder.join(name), &mut row),
            ErrorKind::InvalidData,
            &[cause],
        );
    }
    on_first(world, || fs::remove_dir_all(&folder).unwrap())
}

#[hetero::test(ranks = 2)]
fn the_first_release_of_the_format_still_loads(world: &Comm) -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mpi/records.npy");
    assert_eq!(world.all_gather(&world.load::<Record>(path)?)?, records(1, 0..5));
    Ok(())
}

#[hetero::test(ranks = 2)]
fn a_bad_file_fails_on_every_rank(world: &Comm) -> Result<()> {
    let (folder, block) = (folder(world, false)?, world.cartesian([false])?.block([4], 0)?);
    let (path, mut values) = (folder.join("a.npy"), [7_u32; 2]);
    block.save(&path, &values)?;
    let whole = fs::read(&path)?;
    let with = |old: &str, new: &str| {
        [
            &whole[..10],
            String::from_utf8_lossy(&whole[10..128]).replace(old, new).as_bytes(),
            &whole[128..],
        ]
        .concat()
    };
    for (bytes, cause) in [
        (whole[..143].to_vec(), "cut short"),
        (whole[..50].to_vec(), "ends within its header"),
        (Vec::new(), "not a `.npy` file"),
        (with("(4,)", "(3,)"), "the shape [3]"),
        (with("'shape'", "((((((("), "damaged"),
    ] {
        on_first(world, || fs::write(&path, bytes).unwrap())?;
        let error = block.load_into(&path, &mut values).unwrap_err().to_string();
        assert!(error.contains(cause) && values == [7; 2], "{error}");
    }
    for missing in [
        block.load_into(folder.join("none"), &mut values),
        block.save(folder.join("none/a"), &values),
    ] {
        assert!(missing.unwrap_err().to_string().contains("No such file"));
    }
    assert_fails(
        block.save(&path, &values[world.rank()..]),
        ErrorKind::Length,
        &["has 1 elements"],
    );
    assert_fails(
        block.save(folder.join(world.rank().to_string()), &values),
        ErrorKind::Mismatch,
        &["differ in the path"],
    );
    on_first(world, || fs::remove_dir_all(&folder).unwrap())
}

#[test]
fn a_save_that_fails_or_is_killed_leaves_the_old_file() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("interrupted/a.npy");
    let killed = job(2, &UNCHECKED, |world| {
        on_first(world, || drop(fs::remove_dir_all(path.parent().unwrap())))?;
        fs::create_dir_all(path.parent().unwrap())?;
        world.save(&path, &[7_u8; 2])?;
        let limit = |signal, bytes| {
            // SAFETY: each call reads its arguments. A write past the limit now fails, or kills.
            unsafe {
                (
                    libc::signal(libc::SIGXFSZ, signal),
                    libc::setrlimit(
                        libc::RLIMIT_FSIZE,
                        &libc::rlimit { rlim_cur: bytes, rlim_max: !0 },
                    ),
                )
            };
        };
        limit(libc::SIG_IGN, 20 << 20);
        assert!(
            world.save(&path, &vec![8_u8; 16 << 20]).unwrap_err().to_string().contains("too large")
        );
        assert_eq!(fs::read_dir(path.parent().unwrap())?.count(), 1);
        println!("the first has failed");
        let folder = path.parent().unwrap().to_owned();
        let is_saving = move || fs::read_dir(&folder).unwrap().count() > 1;
        limit(libc::SIG_DFL, !0);
        if world.rank() == 1 {
            std::thread::spawn(move || {
                while !is_saving() {}
                std::process::abort()
            });
        }
        loop {
            world.save(&path, &vec![7_u8; 16 << 20])?;
        }
    });
    assert!(killed.code != Some(0) && killed.stdout.contains("the first has failed"), "{killed:?}");
    // A busy machine may let a whole save through first.
    let data = &fs::read(&path).unwrap()[128..];
    assert!([4, 32 << 20].contains(&data.len()) && data.iter().all(|&it| it == 7));
}

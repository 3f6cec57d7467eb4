//! Generated code moves pointers by bytes, which Mesa's compiler must follow.

use hetero::{Device, DeviceVec, Pipe, Result};

#[hetero::datatype]
#[derive(Debug, PartialEq)]
struct Entry {
    key: i32,
    weight: f32,
}

#[hetero::kernels(source = "
    kernel void scale(global const Entry *from, global Entry *to) {
        Entry entry = from[get_global_id(0)];
        entry.weight *= 2;
        to[get_global_id(0)] = entry;
    }
    kernel void first(global const Entry *from, global Entry *to) {
        Entry entry = *from;
        entry.key += 10;
        *to = entry;
    }
")]
mod slices {
    use super::Entry;
}

#[hetero::kernels(source = "
    global int count = 3;
    global Entry last = {7, 8.0f};
    kernel void send(write_only pipe Entry out) {
        for (int i = 0; i < count; i++) {
            Entry entry = last;
            write_pipe(out, &entry);
            entry.key++;
            last = entry;
        }
    }
    kernel void receive(read_only pipe Entry in, global Entry *to) {
        Entry entry;
        while (read_pipe(in, &entry) == 0) *to++ = entry;
    }
")]
mod packets {
    use super::Entry;
}

fn entries<const N: usize>(pairs: [(i32, f32); N]) -> [Entry; N] {
    pairs.map(|(key, weight)| Entry { key, weight })
}

#[test]
fn whole_structs_are_copied_in_slices() -> Result<()> {
    let device = Device::new()?;
    let from = DeviceVec::from_slice(&device, &entries([(0, 0.0), (1, 1.0), (2, 2.0)]))?;
    let (kernels, mut to) = (slices::load(&device)?, from.try_clone()?);
    unsafe { kernels.scale(2, &from.slice(1..), &mut to.slice_mut(1..))? };
    unsafe { kernels.first(1, &from.slice(2..), &mut to)? };
    assert_eq!(to.to_vec()?, entries([(12, 2.0), (1, 2.0), (2, 4.0)]));
    Ok(())
}

#[test]
fn whole_structs_are_copied_in_pipes_and_variables() -> Result<()> {
    let device = Device::new()?;
    let (kernels, mut pipe) = (packets::load(&device)?, Pipe::new(&device, 4)?);
    let mut to = DeviceVec::from_slice(&device, &entries([(0, 0.0); 3]))?;
    unsafe { kernels.send(1, pipe.writer())? };
    unsafe { kernels.receive(1, pipe.reader(), &mut to)? };
    assert_eq!(to.to_vec()?, entries([(7, 8.0), (8, 8.0), (9, 8.0)]));
    Ok(())
}

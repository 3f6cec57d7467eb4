#[hetero::device_fn]
fn same<T>(it: T) -> T { //~ ERROR: cannot be generic
    it
}

fn main() {}

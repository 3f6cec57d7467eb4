#[hetero::device_fn]
fn same<T>(it: T) -> T { //~ cannot be generic
    it
}

fn main() {}

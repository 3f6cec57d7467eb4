#[hetero::device_fn] //~ ERROR: A_DEVICE_FUNCTION_CANNOT_CALL_ITSELF
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

fn main() {}

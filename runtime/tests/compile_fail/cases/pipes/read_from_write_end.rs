#[hetero::kernels(source = "kernel void run(write_only pipe int p) { int x;\nread_pipe(p, &x); }")] //~ ERROR: <source>:2:
mod source {}

fn main() {}

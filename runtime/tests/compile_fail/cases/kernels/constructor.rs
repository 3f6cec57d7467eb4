#[hetero::kernels(source = "__attribute__((constructor)) void f() {}")] //~ ERROR: without a launch
mod plain {}

#[hetero::kernels(source = "#define RUN(a) __attribute__((a##structor))\nRUN(de) void f() {}")] //~ ERROR: reserved names
mod pasted {}

#[hetero::kernels(source = "", options = r#"-DEARLY=con"structor""#)] //~ ERROR: without a launch
mod quoted {}

fn main() {}

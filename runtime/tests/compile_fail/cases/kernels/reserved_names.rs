#[hetero::kernels(source = "global int total; kernel void hetero_initialize(global int *p) {}")] //~ ERROR: <source>:1:31: `hetero_initialize` is reserved
mod plain {}

#[hetero::kernels(source = "kernel void hetero_initialize() {}", skip(hetero_initialize))] //~ ERROR: `hetero_initialize` is reserved
mod skipped {}

#[hetero::kernels(source = "#define JOIN(a, b) a##b\nkernel void JOIN(het, ero_initialize)() {}")] //~ ERROR: `hetero_initialize` is reserved
mod pasted {}

#[hetero::kernels(source = "#define JOIN(a, b) a##b\nvoid f() { int JOIN(het, ero_variables); }")] //~ ERROR: `hetero_variables` is reserved
mod pasted_local {}

#[hetero::kernels(source = "kernel void NAME() {}", define(NAME = "hetero_initialize"))] //~ ERROR: `hetero_initialize` is reserved
mod defined {}

#[hetero::kernels(source = "", define(hetero_variables = 0))] //~ ERROR: `hetero_variables` is reserved
mod redefined {}

#[hetero::kernels(source = "", options = "-D NAME=hetero_initialize")] //~ ERROR: `hetero_initialize` is reserved
mod in_options {}

#[hetero::kernels(source = "#ifdef VENDOR\nkernel void het\\\nero_initialize() {}\n#endif")] //~ ERROR: `hetero_initialize` is reserved
mod spliced {}

#[hetero::kernels(source = "#ifdef VENDOR\nkernel void het??/\nero_initialize() {}\n#endif")] //~ ERROR: `hetero_initialize` is reserved
mod spliced_by_trigraph {}

#[hetero::kernels(source = "#ifdef VENDOR\nkernel void hetero_\\u00e9() {}\n#endif")] //~ ERROR: `hetero_é` is reserved
mod with_universal_character {}

#[hetero::kernels(source = r#"kernel void f() __asm__("het" "ero_initialize"); kernel void f() {}"#)] //~ ERROR: `hetero_initialize` is reserved
mod as_label {}

#[hetero::kernels(source = "#ifdef VENDOR\nvoid f() __asm__(\"hetero_initialize\");\n#endif")] //~ ERROR: `hetero_initialize` is reserved
mod as_label_for_a_device {}

#[hetero::kernels(source = "#pragma redefine_extname f hetero_initialize\nkernel void f() {}")] //~ ERROR: `hetero_initialize` is reserved
mod renamed_by_pragma {}

#[hetero::kernels(source = "kernel void f(global int *p) {} kernel void hetero_offset_f() {}")] //~ ERROR: `hetero_offset_f` is reserved
mod wrapper {}

fn main() {}

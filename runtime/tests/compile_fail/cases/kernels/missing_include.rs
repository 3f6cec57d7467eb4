#[hetero::kernels(source = "\n#include <nowhere.h>")] //~ ERROR: /(?s)<source>:2:10.*nowhere\.h/
mod source {}

fn main() {}

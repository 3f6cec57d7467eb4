#[hetero::datatype]
#[derive(PartialEq, PartialOrd)]
struct Fixed(i32);

impl hetero::ops::Comparable for Fixed {}
impl hetero::ops::Number for Fixed {} //~ ERROR: /(?s)E0046.*Sealed/

fn main() {}

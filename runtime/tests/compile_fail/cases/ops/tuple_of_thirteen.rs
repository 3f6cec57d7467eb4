type Long = (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8);

#[hetero::datatype]
struct Written((u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8)); //~ up to 12

#[hetero::datatype]
struct Aliased(Long); //~ up to 12

fn run(values: &mut [Long]) {
    hetero::algo::sort(values); //~ up to 12
}

fn main() {}

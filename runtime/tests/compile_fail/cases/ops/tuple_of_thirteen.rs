type Long = (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8);

#[hetero::datatype]
struct Written((u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8)); //~ ERROR: up to 12

#[hetero::datatype]
struct Aliased(Long); //~ ERROR: up to 12

fn run(values: &mut [Long]) {
    hetero::algo::sort(values); //~ ERROR: up to 12
}

fn main() {}

#[hetero::datatype]
struct Labelled<T>(u8, T);

fn plain<T: hetero::Datatype>() {}

fn main() {
    plain::<Labelled<String>>(); //~ E0277
}

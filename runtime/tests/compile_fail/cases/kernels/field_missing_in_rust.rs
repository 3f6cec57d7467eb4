#[hetero::datatype]
struct Body {
    mass: f32,
}

#[hetero::kernels(source = "kernel void run(Body body) { body.charge; }")] //~ ERROR: <source>:1:35
mod source {
    use super::Body;
}

fn main() {}

//@check-pass

mod library {
    pub use toolkit as hetero;
}

use library::hetero;

#[hetero::datatype(crate = "crate::library::hetero")]
struct Body {
    mass: f32,
}

#[derive(Clone, Copy, hetero::Datatype)]
#[hetero(crate = "crate::library::hetero")]
struct Plain(library::hetero::vector::Float2);

#[hetero::device_fn(crate = "crate::library::hetero")]
impl Body {
    fn weight(self) -> f32 {
        #[cfg(any())]
        let _ = 0;
        10.0 * self.mass
    }
}

#[hetero::kernels(
    crate = "crate::library::hetero",
    source = "
        typedef struct { float x; } Force;
        kernel void push(global Body *bodies, Force by) { bodies->mass += by.x; }
    "
)]
mod pushing {
    use crate::Body;
}

#[hetero::main(crate = "crate::library::hetero")]
fn main(world: &hetero::Comm) -> hetero::Result<()> {
    let weight = hetero::op!(crate = "crate::library::hetero", |it: [Body; 2], at: usize| {
        #[cfg(all())]
        assert!(at < 2);
        it[at].weight()
    });
    world.send_value(pushing::Force { x: weight.call([Body { mass: 1.0 }; 2], 0)? }, 0, 0)
}

#[hetero::test(ranks = 1, crate = "crate::library::hetero")]
fn alone(_: &hetero::Comm) {}

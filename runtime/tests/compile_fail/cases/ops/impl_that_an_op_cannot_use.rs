#[hetero::datatype]
struct It(f32);

#[hetero::device_fn]
impl PartialEq for It { //~ ERROR: Comparable
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[hetero::device_fn]
impl It {
    fn len(self) -> f32 { //~ ERROR: rename this method
        self.0
    }

    fn reset(&mut self) {
        let alias = self; //~ ERROR: this would be a copy
        alias.0 = 0.0;
    }

    fn add_to(self, total: &mut f32) {} //~ ERROR: return what changes
}

fn main() {}

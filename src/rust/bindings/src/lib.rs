//! R's entry points. Each takes one named list of checked arguments and returns a list.

mod call;
mod frame;
mod input;
mod knockoff;
mod output;
mod path;
mod select;
mod study;
mod theory;

use extendr_api::prelude::*;

extendr_module! {
    mod signlasso;
    use call;
    use frame;
    use path;
    use select;
    use theory;
    use knockoff;
    use study;
}

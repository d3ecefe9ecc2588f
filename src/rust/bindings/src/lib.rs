//! R's entry points. Each takes one named list of checked arguments and returns a list.

mod call;
mod input;
mod output;
mod path;
mod select;

use extendr_api::prelude::*;

extendr_module! {
    mod signlasso;
    use call;
    use path;
    use select;
}

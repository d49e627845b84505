//! Filling a bundle with no GPU, by naming the variants that a program launches.

use crate::runtime::{Bundle, Error, blit_program};
use crate::schedule::planner_program;
use crate::{Variant, offsets};

impl Bundle {
    /// Adds a variant, in each version and for each shape of aligned arrays below 2³¹ elements, along
    /// with the sorts that it needs, and the programs that graphs and [`Offsets`](crate::Offsets) use.
    ///
    /// ```no_run
    /// use sparse_core::{Bundle, prelude::*};
    ///
    /// #[sparse_kernel]
    /// fn scale<T: Scalar>(x: &mut [T], by: T) {
    ///     for i in 0..x.len() {
    ///         x[i] *= by;
    ///     }
    /// }
    ///
    /// let bundle = Bundle::new("kernels");
    /// for variant in scale::KERNEL.variants() {
    ///     bundle.add(variant)?;
    /// }
    /// bundle.compile("gfx942")?;
    /// # Ok::<(), sparse_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the folder cannot be written.
    pub fn add(&self, variant: &Variant) -> Result<(), Error> {
        let mut programs = variant.usual_programs();
        programs.extend([blit_program(), planner_program()]);
        programs.extend(variant.primitive_programs());
        for helper in offsets::variants() {
            programs.extend(helper.usual_programs());
        }
        programs.iter().try_for_each(|program| program.add_to(self))
    }
}

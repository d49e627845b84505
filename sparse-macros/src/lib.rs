//! The attributes of `sparse-compiler`. Use them through `sparse-core` or `sparse-kernels`.

use proc_macro::TokenStream;

/// Turns a function of serial loops into a kernel for AMD GPUs, NVIDIA GPUs and all CPU cores.
///
/// The function becomes its launcher: it takes a `&Stream` first, device arrays in place of slices, and an `IndexBase`
/// last if it has an array of positions. `name::KERNEL` holds the generated HIP and tells how each loop is run. A loop
/// whose iterations depend on each other does not compile. The manual's page on the language has the rules.
#[proc_macro_attribute]
pub fn sparse_kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    sparse_compiler::kernel(attribute.into(), item.into()).into()
}

/// Makes a function callable from kernels, in this crate or another.
///
/// It takes and returns values, slices and references. One that takes no reference stays an ordinary function on
/// the host too, where it computes what it does in a kernel and panics where a kernel would fault.
#[proc_macro_attribute]
pub fn sparse_fn(attribute: TokenStream, item: TokenStream) -> TokenStream {
    sparse_compiler::helper(attribute.into(), item.into()).into()
}

/// Lets kernels and helpers use a struct or a type alias, in this crate or another.
///
/// A struct gets C's layout. If it is `Copy`, and made of numbers, arrays and other marked structs, buffers can hold it.
/// Write the attribute above `#[derive(..)]`, so that kernels see which comparisons the struct has.
#[proc_macro_attribute]
pub fn sparse_type(attribute: TokenStream, item: TokenStream) -> TokenStream {
    sparse_compiler::marked(attribute.into(), item.into()).into()
}

/// Goes on with one of the attributes, once the items that it names have been imported.
#[doc(hidden)]
#[proc_macro]
pub fn resume(request: TokenStream) -> TokenStream {
    sparse_compiler::resume(request.into()).into()
}

//! Makes a test of each case in `cases/`. A case starts at a line `// with: ARGUMENTS`, and holds one kernel with its helpers.

use quote::ToTokens;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

const START: &str = "// with: ";

/// What plain Rust does without.
const KERNEL_ONLY: [&str; 9] = [
    "#[sparse_kernel]",
    "#[sparse_fn]",
    "#[sparse_fn(associative)]",
    "#[serial]",
    "#[ordered]",
    "#[distinct]",
    "#[independent]",
    ", I: SparseIndex",
    "I: SparseIndex",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cases");
    println!("cargo::rerun-if-changed=expected-failures.txt");
    let list = fs::read_to_string("expected-failures.txt")?;
    let mut unmatched: Vec<&str> = list.lines().filter(|line| !line.starts_with('#')).collect();
    let mut tests = String::new();
    for entry in fs::read_dir("cases")? {
        let path = entry?.path();
        let file = path.file_stem().unwrap_or_default().to_string_lossy();
        tests += &format!("mod {file} {{\n");
        for text in fs::read_to_string(&path)?.split(START).skip(1) {
            let case = Case::parse(text)?;
            let name = format!("{file}/{}", case.kernel.sig.ident);
            let is_listed = unmatched.contains(&name.as_str());
            unmatched.retain(|listed| *listed != name);
            tests += &case.test(is_listed);
        }
        tests += "}\n";
    }
    if !unmatched.is_empty() {
        return Err(format!("expected-failures.txt names no case by {unmatched:?}").into());
    }
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("tests.rs"),
        tests,
    )?)
}

struct Case<'a> {
    arguments: &'a str,
    /// What comes before its functions: comments, and structs that the kernel and the plain Rust share.
    types: String,
    functions: String,
    kernel: syn::ItemFn,
}

impl<'a> Case<'a> {
    fn parse(text: &'a str) -> Result<Self, Box<dyn Error>> {
        let (arguments, source) = text.split_once('\n').ok_or("a case has no kernel")?;
        let is_kernel = |attr: &syn::Attribute| attr.path().is_ident("sparse_kernel");
        let kernel = syn::parse_file(source)?
            .items
            .into_iter()
            .find_map(|item| match item {
                syn::Item::Fn(function) if function.attrs.iter().any(is_kernel) => Some(function),
                _ => None,
            });
        let first_function = ["#[sparse_fn", "#[sparse_kernel]"].map(|mark| source.find(mark));
        let first_function = first_function.into_iter().flatten().min().unwrap_or(0);
        let (types, functions) = source.split_at(first_function);
        Ok(Self {
            arguments,
            types: types.to_owned(),
            functions: functions.to_owned(),
            kernel: kernel.ok_or("a case has no kernel")?,
        })
    }

    fn test(&self, is_listed: bool) -> String {
        let name = &self.kernel.sig.ident;
        let may_be_refused = self.types.contains("// may be refused");
        let verdict = sparse_compiler::list(&(self.types.clone() + &self.functions));
        let (module, body) = match verdict {
            Ok(_) => (
                self.module(),
                format!("crate::accepted({name}::run(), {is_listed})"),
            ),
            Err(error) => {
                let is_allowed = is_listed || may_be_refused && error.contains("#[ordered]");
                (
                    String::new(),
                    format!("crate::refused({error:?}, {is_allowed})"),
                )
            }
        };
        format!("{module}\n#[test]\nfn {name}() {{ {body}; }}\n")
    }

    /// The kernel, the plain Rust, and a function that runs both.
    fn module(&self) -> String {
        let Self {
            arguments,
            types,
            functions,
            ..
        } = self;
        let name = &self.kernel.sig.ident;
        let plain = KERNEL_ONLY
            .iter()
            .fold(functions.clone(), |text, part| text.replace(part, ""));
        let parameters: Vec<Parameter> =
            self.kernel.sig.inputs.iter().map(Parameter::new).collect();
        let each = |part: fn(&Parameter, usize) -> String| -> String {
            let numbered = parameters.iter().enumerate();
            numbered.map(|(n, parameter)| part(parameter, n)).collect()
        };
        let owned_types = each(|parameter, _| format!("{}, ", parameter.owned_type()));
        let plain_arguments = each(|parameter, n| format!("{}values.{n}, ", parameter.borrow));
        let uploads = each(Parameter::upload);
        let analyses = each(Parameter::analysis);
        let comparisons = each(Parameter::comparison);
        let mut device_arguments =
            each(|parameter, _| format!("{}{}, ", parameter.borrow, parameter.name));
        if parameters.iter().any(|parameter| parameter.holds_positions) {
            device_arguments += "BASE";
        }
        let launch = format!(
            "let result = {name}(&stream, {device_arguments})?;
            stream.synchronize()?;
            {comparisons}same(\"the result\", &[expected_result], &[result])?;"
        );
        format!(
            "mod {name} {{
                use crate::prelude::*;
                {types}{functions}
                mod plain {{
                    use super::*;
                    type I = usize;
                    const B: usize = 3;
                    {plain}
                    pub fn values(Inputs {{ n, a, b, g }}: &Inputs) -> ({owned_types}) {{
                        let n = *n;
                        ({arguments},)
                    }}
                    pub fn call(values: &mut ({owned_types})) {result} {{
                        {name}({plain_arguments})
                    }}
                }}
                pub fn run() -> Outcome {{
                    let given = plain::values(Inputs::shared());
                    let mut expected = given.clone();
                    let expected_result = plain::call(&mut expected);
                    assert!(expected != given || size_of_val(&expected_result) > 0, \"the case does nothing\");
                    let stream = Device::best()?.stream()?;
                    {{ type I = i64; const BASE: IndexBase = IndexBase::One; {uploads}{launch} }}
                    {{ type I = i32; const BASE: IndexBase = IndexBase::Zero; {uploads}{analyses}{launch} }}
                    Ok(())
                }}
            }}",
            result = self.kernel.sig.output.to_token_stream(),
        )
    }
}

struct Parameter {
    name: String,
    /// `&`, `&mut ` or nothing.
    borrow: &'static str,
    /// Its type or, for a reference, that of the element or the scalar.
    element: String,
    is_slice: bool,
    holds_positions: bool,
}

impl Parameter {
    fn new(input: &syn::FnArg) -> Self {
        let syn::FnArg::Typed(typed) = input else {
            panic!("a kernel has no `self`");
        };
        let (borrow, referent) = match &*typed.ty {
            syn::Type::Reference(to) if to.mutability.is_some() => ("&mut ", &*to.elem),
            syn::Type::Reference(to) => ("&", &*to.elem),
            by_value => ("", by_value),
        };
        let (is_slice, element) = match referent {
            syn::Type::Slice(slice) => (true, &*slice.elem),
            scalar => (false, scalar),
        };
        let element = element.to_token_stream().to_string();
        Self {
            name: typed.pat.to_token_stream().to_string(),
            holds_positions: element.split(['[', ' ']).any(|word| word == "I"),
            borrow,
            element,
            is_slice,
        }
    }

    fn owned_type(&self) -> String {
        match self.is_slice {
            true => format!("Vec<{}>", self.element),
            false => self.element.clone(),
        }
    }

    /// Member `n` of a tuple of arguments, as the device holds it.
    fn stored(&self, tuple: &str, n: usize) -> String {
        match self.holds_positions {
            true => format!("&stored::<I, _>(&{tuple}.{n}, BASE)"),
            false => format!("&{tuple}.{n}"),
        }
    }

    fn upload(&self, n: usize) -> String {
        let value = match self.borrow {
            "" => format!("given.{n}"),
            _ if self.is_slice => format!("stream.upload({})?", self.stored("given", n)),
            _ => format!("stream.scalar(given.{n})?"),
        };
        format!("let mut {} = {value};\n", self.name)
    }

    /// Makes `Offsets` of a matrix's `ptr`.
    fn analysis(&self, _: usize) -> String {
        match self.name == "ptr" {
            true => "let ptr = stream.offsets(&ptr, BASE)?;\n".to_owned(),
            false => String::new(),
        }
    }

    fn comparison(&self, n: usize) -> String {
        let name = &self.name;
        match self.borrow {
            "&mut " if self.is_slice => {
                let expected = self.stored("expected", n);
                format!("same(\"{name}\", {expected}, &stream.download(&{name})?)?;\n")
            }
            "&mut " => format!("same(\"{name}\", &[expected.{n}], &[stream.read(&{name})?])?;\n"),
            _ => String::new(),
        }
    }
}

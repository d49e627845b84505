//! A generated kernel with its helpers and constants, and its text.

use crate::expr::Expr;
use crate::parameter::Parameter;
use crate::sizes::Extent;
use crate::text::{Statement, braced, indented, joined};
use crate::ty::{Kind, Spelling, Type};

/// Stands before a loop that the compiler may refuse, until [`Kernel::source`] puts a mark or nothing there.
pub const DOUBTFUL: &str = "#[doubtful] ";

/// What plain Rust does without.
const ATTRIBUTES: [&str; 8] = [
    "#[sparse_type]",
    "#[sparse_kernel]",
    "#[sparse_fn]",
    "#[sparse_fn(associative)]",
    "#[serial] ",
    "#[ordered] ",
    "#[distinct] ",
    "#[independent] ",
];

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub seed: u64,
    /// Words of the faults that the language allows this kernel although plain Rust does not panic.
    pub allowed_faults: Vec<&'static str>,
    pub(crate) main: Function,
    pub(crate) helpers: Vec<Function>,
    /// Its constants and structs.
    pub(crate) constants: Vec<Statement>,
    /// For each loop of its nests, the sizes whose product bounds how often the body runs.
    pub(crate) iterations: Vec<Vec<Extent>>,
    /// The definitions of its associative helpers.
    pub(crate) operators: Vec<Statement>,
    /// What its doubtful loops get in [`Form::Marked`].
    pub(crate) mark: &'static str,
}

/// What the loops of a kernel are mostly made of. Pairs of seeds take turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    General,
    Nests,
    Everyday,
    Dependent,
}

impl Family {
    pub fn of(seed: u64) -> Family {
        [
            Family::General,
            Family::Nests,
            Family::Everyday,
            Family::Dependent,
        ][(seed / 2 % 4) as usize]
    }
}

/// A kernel or a helper.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub attribute: &'static str,
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    pub results: Vec<(Type, Expr)>,
}

/// A way to write one kernel. All mean the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Doubtful loops have no mark, so the compiler may refuse them.
    Unmarked,
    /// Doubtful loops are `#[serial]` or `#[ordered]`, so the compiler must accept them.
    Marked,
    /// With no attributes, and with aliases in place of the type parameters. `I` is `usize`.
    PlainRust,
}

impl Kernel {
    /// The constants, the helpers and the kernel, which is named `k` and its seed.
    pub fn source(&self, form: Form) -> String {
        let mut items = [&self.constants[..], &self.operators].concat();
        let functions = self.helpers.iter().chain([&self.main]);
        items.extend(functions.map(|function| function.text(form)));
        let mark = if form == Form::Marked { self.mark } else { "" };
        let text = items.join("\n").replace(DOUBTFUL, mark);
        if form != Form::PlainRust {
            return indented(&text);
        }
        let mut aliases = "type I = usize;\n".to_owned();
        if let Some(kind) = self.element_kind() {
            aliases += &format!("type T = {};\n", kind.name());
            aliases += &format!("type RealOfT = {};\n", kind.part().name());
        }
        let text = text.replace("T::Real", "RealOfT");
        let bare = ATTRIBUTES
            .iter()
            .fold(text, |text, attribute| text.replace(attribute, ""));
        indented(&(aliases + &bare))
    }

    pub fn family(&self) -> Family {
        Family::of(self.seed)
    }

    /// How many sets of inputs it is run on. A nest has more sizes, and more versions that they choose between.
    pub fn rounds(&self) -> u64 {
        if self.family() == Family::Nests {
            20
        } else {
            8
        }
    }

    pub fn has_doubtful_loop(&self) -> bool {
        self.main.body.iter().any(|line| line.contains(DOUBTFUL))
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.main.parameters
    }

    /// The index base of all its launches, so that a GPU compiles one variant.
    pub fn base(&self) -> i128 {
        (self.seed / 2 % 2).into()
    }

    /// Whether the launcher takes an index base.
    pub fn has_base(&self) -> bool {
        self.index_kind().is_some()
    }

    /// What its type parameters are in all its launches.
    pub fn type_arguments(&self) -> Vec<Kind> {
        let both = [self.element_kind(), self.index_kind()];
        both.into_iter().flatten().collect()
    }

    /// The name of the variant that is launched.
    pub fn variant(&self) -> String {
        let mut name = self.main.name.clone();
        for kind in self.type_arguments() {
            name += &format!("_{kind:?}").to_lowercase();
        }
        if self.has_base() {
            name += &format!("_base{}", self.base());
        }
        name
    }

    fn element_kind(&self) -> Option<Kind> {
        let mut types = self.parameters().iter().map(|parameter| parameter.ty);
        let generic = types.find(|ty| matches!(ty.spelling, Spelling::Generic(_)));
        generic.map(|ty| ty.kind)
    }

    fn index_kind(&self) -> Option<Kind> {
        let positions = self.parameters().iter().find(|p| p.holds_positions());
        positions.map(|parameter| parameter.ty.kind)
    }
}

impl Function {
    fn text(&self, form: Form) -> String {
        let mut text = format!("{}\npub fn {}", self.attribute, self.name);
        let generics = self.generics();
        if !generics.is_empty() && form != Form::PlainRust {
            text += &format!("<{}>", generics.join(", "));
        }
        text += &format!("({}) ", joined(&self.parameters, ", "));
        let mut lines = self.body.clone();
        if !self.results.is_empty() {
            let types = self.results.iter().map(|(ty, _)| ty.to_string());
            text += &format!("-> {} ", grouped(types.collect()));
            let values = self.results.iter().map(|(_, value)| value.to_string());
            lines.push(grouped(values.collect()));
        }
        text + &braced(&lines)
    }

    fn generics(&self) -> Vec<String> {
        let element = self.parameters.iter().find_map(|p| match p.ty.spelling {
            Spelling::Generic(bound) => Some(format!("T: {bound}")),
            _ => None,
        });
        let has_index = self.parameters.iter().any(Parameter::holds_positions);
        let index = has_index.then(|| "I: SparseIndex".to_owned());
        element.into_iter().chain(index).collect()
    }
}

/// One item as it is, several as a tuple.
fn grouped(items: Vec<String>) -> String {
    match &items[..] {
        [one] => one.clone(),
        _ => format!("({})", items.join(", ")),
    }
}

//! Writes a random kernel whose result the language fixes.
//!
//! Parameters, constants and helpers are made when an expression first wants them. Floats that a loop sums or multiplies
//! are so coarse that every order is exact.
//!
//! A loop made only of forms that the language promises to accept must compile. Any other is *doubtful*: the compiler may
//! refuse it as a dependence, but not once it is marked.

mod control;
mod dependence;
mod effect;
mod everyday;
mod expression;
mod fold;
mod helper;
mod keyed;
mod leaf;
mod meeting;
mod methods;
mod nest;
mod ownership;
mod parallel;
mod ragged;
mod recurrence;
mod scan;
mod statement;

use crate::parts::*;
use crate::pick;
use fastrand::Rng;

/// The kernel of this seed.
pub fn kernel(seed: u64) -> Kernel {
    let mut random = Rng::with_seed(seed);
    let mut unused_names: Vec<Name> = Name::UNIQUE.map(Name::new).collect();
    random.shuffle(&mut unused_names);
    if Family::of(seed) == Family::Everyday {
        // In a pattern that may fail, a macro has to take a name in capitals for a constant.
        unused_names.retain(|name| !name.to_string().starts_with(char::is_uppercase));
    }
    let mut generator = Generator {
        kernel: Kernel {
            seed,
            mark: match Family::of(seed) {
                Family::Dependent => "#[ordered] ",
                _ => pick(&mut random, &["#[serial] ", "#[ordered] "]),
            },
            ..Kernel::default()
        },
        types: Vec::new(),
        position: Type {
            kind: pick(&mut random, &[Kind::I32, Kind::I64]),
            spelling: Spelling::Position,
        },
        reckless: random.u8(..5) == 0,
        small: random.u8(..8) != 0,
        random,
        unused_names,
        names_taken: 0,
        scope: Vec::new(),
        place: Place::default(),
        current: parallel::Loop::default(),
        lent: None,
        loops_left: 3,
    };
    generator.choose_types();
    generator.body();
    generator.kernel
}

struct Generator {
    random: Rng,
    kernel: Kernel,
    /// A few, so that values often meet.
    types: Vec<Type>,
    position: Type,
    /// Whether operations that can fault may go unguarded.
    reckless: bool,
    /// Loops of a few statements, which compile much faster, and whose failure is easy to read.
    small: bool,
    unused_names: Vec<Name>,
    names_taken: usize,
    scope: Vec<Variable>,
    place: Place,
    current: parallel::Loop,
    /// Inside a helper, the arrays that it was given.
    lent: Option<Vec<Parameter>>,
    /// How many more parallel loops the kernel may get.
    loops_left: u32,
}

#[derive(Clone, Copy)]
struct Variable {
    name: Name,
    ty: Type,
    shape: Shape,
    mutable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Scalar,
    Array(usize),
    /// A tuple, of which this field has the variable's type.
    Field(usize),
}

/// What code may do where it stands.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The variable of the parallel loop, unless it is shadowed.
    row: Option<Name>,
    /// The variable of the ragged loop.
    entry: Option<Name>,
    owns_entry: bool,
    /// Variables below this depth of the scope may not be assigned.
    frozen: usize,
    /// The same for floats, whose sums an inner loop may regroup.
    frozen_floats: usize,
    /// Whether such a loop repeats a write to what the row or the entry owns.
    is_repeated: bool,
    effects: bool,
    loops: bool,
    may_break: bool,
    may_continue: bool,
    /// Whether a `while` or the like repeats the parallel loop.
    in_rounds: bool,
    may_return: bool,
    /// What a `return` gives.
    result: Option<Type>,
}

impl Generator {
    fn one_in(&mut self, n: u32) -> bool {
        self.random.u32(..n) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    /// Whether to leave out a guard.
    fn dares(&mut self) -> bool {
        self.reckless && self.one_in(3)
    }

    fn choose_types(&mut self) {
        use Kind::*;
        let integer = self.pick(&Kind::ELEMENTS[..6]);
        let (float, any) = (self.pick(&[F32, F64]), self.pick(&Kind::ELEMENTS));
        self.types = [integer, float, any, any.part(), Usize]
            .map(Type::of)
            .into();
        let (bound, kinds): (_, &[Kind]) = match self.random.u8(..16) {
            0 => ("Real", &[F32, F64]),
            1 | 2 => ("Scalar", &[F32, F64, C32, C64]),
            3 => ("Element", &Kind::ELEMENTS),
            _ => return,
        };
        let generic = Type {
            kind: self.pick(kinds),
            spelling: Spelling::Generic(bound),
        };
        self.types.splice(2..4, [generic, generic]);
        if generic.is_scalar() {
            self.types.push(generic.part());
        }
        // The launcher infers `T` from an argument.
        self.parameter(generic, Passing::ByValue, Fill::Any);
    }

    /// One of the kernel's types that `fits`, else any concrete type that does.
    fn type_where(&mut self, fits: impl Fn(Type) -> bool) -> Type {
        let mut types: Vec<Type> = self.types.iter().copied().filter(|&ty| fits(ty)).collect();
        if types.is_empty() || self.one_in(8) {
            types.extend(
                Kind::ELEMENTS
                    .into_iter()
                    .chain([Kind::Bool])
                    .map(Type::of)
                    .filter(|&ty| fits(ty)),
            );
        }
        self.pick(&types)
    }

    fn any_type(&mut self) -> Type {
        if self.one_in(8) {
            Type::BOOL
        } else {
            self.type_where(|_| true)
        }
    }

    fn unique_name(&mut self) -> Name {
        self.names_taken += 1;
        self.unused_names
            .pop()
            .unwrap_or(Name::new(Name::UNIQUE.end + self.names_taken))
    }

    fn reused_name(&mut self) -> Name {
        Name::new(self.random.usize(Name::REUSED))
    }

    fn declare(&mut self, name: Name, ty: Type, mutable: bool) {
        self.scope.push(Variable {
            name,
            ty,
            shape: Shape::Scalar,
            mutable,
        });
    }

    /// The variables that no later one shadows, with their depths.
    fn visible(&self) -> impl Iterator<Item = (usize, Variable)> {
        let shadowed = |depth: usize| {
            self.scope[depth + 1..]
                .iter()
                .any(|later| later.name == self.scope[depth].name)
        };
        self.scope
            .iter()
            .copied()
            .enumerate()
            .filter(move |&(depth, _)| !shadowed(depth))
    }

    /// Runs `work` at another place, and forgets the variables that it declares.
    fn within<T>(&mut self, place: Place, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, depth) = (std::mem::replace(&mut self.place, place), self.scope.len());
        let result = work(self);
        self.place = outer;
        self.scope.truncate(depth);
        result
    }

    /// Runs `work` where it can neither jump nor change anything.
    fn purely<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let place = Place {
            frozen: self.scope.len(),
            effects: false,
            may_break: false,
            may_continue: false,
            may_return: false,
            ..self.place
        };
        self.within(place, work)
    }

    fn parameter(&mut self, ty: Type, passing: Passing, fill: Fill) -> &mut Parameter {
        let name = self.unique_name();
        self.current.used.push(name);
        let parameters = &mut self.kernel.main.parameters;
        let at = self.random.usize(..=parameters.len());
        parameters.insert(at, Parameter::new(name, ty, passing, fill));
        &mut parameters[at]
    }

    /// A parameter to read: one that is there already, or that an earlier loop wrote, or a new one.
    fn input(&mut self, ty: Type, passing: Passing, fill: Fill) -> Name {
        let fits = |p: &&Parameter| {
            (p.ty, p.passing, p.fill, p.check) == (ty, passing, fill, Check::Exact)
                && !self.current.written.contains(&p.name)
                && self.scope.iter().all(|variable| variable.name != p.name)
        };
        let known: Vec<Name> = self
            .kernel
            .parameters()
            .iter()
            .filter(fits)
            .map(|p| p.name)
            .collect();
        if known.is_empty() || known.len() == 1 && fill == Fill::Any && self.one_in(4) {
            return self.parameter(ty, passing, fill).name;
        }
        let name = self.pick(&known);
        self.current.used.push(name);
        name
    }

    /// A new parameter that the current loop writes.
    fn output(&mut self, ty: Type, passing: Passing, fill: Fill, check: Check) -> Name {
        let parameter = self.parameter(ty, passing, fill);
        (parameter.mutable, parameter.check) = (true, check);
        let name = parameter.name;
        self.current.written.push(name);
        name
    }

    fn declared(&mut self, name: Name) -> &mut Parameter {
        let found = self
            .kernel
            .main
            .parameters
            .iter_mut()
            .find(|p| p.name == name);
        found.expect("it is a parameter")
    }

    fn size(&mut self, extent: Extent) -> Expr {
        self.input(Type::USIZE, Passing::ByValue, Fill::Size(extent))
            .read()
    }

    fn positions(&mut self, length: Extent, fill: Fill) -> Name {
        self.input(self.position, Passing::Slice(length.plus(0)), fill)
    }

    /// A new array that the current loop writes.
    fn array(&mut self, ty: Type, length: Length, fill: Fill) -> Name {
        self.output(ty, Passing::Slice(length), fill, Check::Exact)
    }

    /// An integer type of which there are arrays.
    fn integer_element(&mut self) -> Type {
        self.type_where(|ty| ty.is_integer() && ty.is_element())
    }
}

//! Loops whose iterations really depend on each other, which the compiler must refuse.
//!
//! They are put together from near misses of the accepted forms. One counts as dependent only if
//! running it backwards changes its result.

use crate::inputs::Inputs;
use crate::interpret::run;
use crate::names::Name;
use crate::pick;
use crate::syntax::*;
use crate::value::Kind;
use fastrand::Rng;

const fn name(n: usize) -> Name {
    Name::new(Name::UNIQUE.start + n)
}

const I: Name = name(0);
const J: Name = name(1);
const K: Name = name(2);
const N: Name = name(3);
const X: Name = name(4);
const Y: Name = name(5);
const SEEN: Name = name(6);
const OFFSETS: Name = name(7);
const SUM: Name = name(8);
const POSITIONS: Name = name(9);
const DISTINCT: Name = name(10);
const WIDTH: Name = name(11);
const ALIAS: Name = name(12);
const DATA: Type = Type::of(Kind::I64);

/// The loop of this seed, if it has a dependence.
pub fn dependent_loop(seed: u64) -> Option<Kernel> {
    let mut random = Rng::with_seed(seed);
    let body = if random.u8(..4) == 0 {
        through_variable(&mut random)
    } else {
        through_array(&mut random)
    };
    let main = Function {
        parameters: parameters(),
        body: vec![
            SUM.bind(true, Some(DATA), Expr::whole(DATA.kind, 1)),
            I.over(Role::Parallel, Expr::size(1), N.read(), body),
        ],
        results: vec![(DATA, SUM.read())],
    };
    let kernel = Kernel {
        seed,
        main,
        ..Kernel::default()
    };
    let inputs = Inputs::new(&kernel, 1);
    let (forwards, backwards) = (run(&kernel, &inputs, false), run(&kernel, &inputs, true));
    let differ = forwards.memory != backwards.memory || forwards.returned != backwards.returned;
    (forwards.faults.is_empty() && differ).then_some(kernel)
}

fn parameters() -> Vec<Parameter> {
    let position = Type {
        kind: Kind::I32,
        spelling: Spelling::Position,
    };
    let array =
        |name, ty, fill| Parameter::new(name, ty, Passing::Slice(Extent::Rows.plus(80)), fill);
    vec![
        Parameter::new(N, Type::USIZE, Passing::ByValue, Fill::Size(Extent::Rows)),
        Parameter::new(
            WIDTH,
            Type::USIZE,
            Passing::ByValue,
            Fill::Size(Extent::Fixed(2)),
        ),
        Parameter::new(OFFSETS, position, Passing::Offsets, Fill::Offsets),
        array(POSITIONS, position, Fill::Below(Extent::Rows)),
        Parameter {
            attribute: "#[distinct] ",
            ..array(DISTINCT, position, Fill::Permutation)
        },
        array(X, DATA, Fill::Any),
        Parameter {
            mutable: true,
            ..array(Y, DATA, Fill::Any)
        },
        Parameter {
            mutable: true,
            ..array(SEEN, DATA, Fill::Any)
        },
    ]
}

/// Two accesses to `y`, half the time in the same form. At least one reads, so it is no scatter.
fn through_array(random: &mut Rng) -> Vec<Statement> {
    let first = random.u64(..);
    let second = if random.bool() { first } else { random.u64(..) };
    let x = X.at(I.read());
    let (operator, other) = pick(
        random,
        &[
            ("", "read"),
            ("", "read"),
            ("+", "read"),
            ("+", "max"),
            ("+", "*"),
            ("min", "max"),
            ("", "+"),
        ],
    );
    let mut statements = [
        access(first, &|element| element.assign(operator, x.clone())),
        access(second, &|element| match other {
            "read" => SEEN.at(I.read()).assign("^", element),
            _ => element.assign(other, x.clone().binary(">>", Expr::whole(DATA.kind, 1))),
        }),
    ];
    random.shuffle(&mut statements);
    statements.into()
}

/// `act` on an element of `y`, inside the loops and bindings that its index needs.
fn access(seed: u64, act: &dyn Fn(Expr) -> Statement) -> Statement {
    let random = &mut Rng::with_seed(seed);
    let number = |random: &mut Rng| Expr::size(random.usize(..4));
    let plus = |a: Expr, n: usize| a.binary("+", Expr::size(n));
    let mut before = Vec::new();
    let owner = match random.u8(..14) {
        0 => POSITIONS.at(I.read()),
        1 => DISTINCT.at(I.read()),
        2 => DISTINCT.at(I.read().binary("/", Expr::size(2))),
        3 => I.read().binary(
            pick(random, &["/", "%", "&", "|", ">>", "*"]),
            Expr::size(random.usize(1..3)),
        ),
        4 => I.read().binary("-", Expr::size(1)),
        5 => I.read().binary(pick(random, &["-", "^"]), I.read()),
        6 => {
            before.push(I.bind(false, None, I.read().binary("/", Expr::size(2))));
            I.read()
        }
        7 => {
            before.extend([
                ALIAS.bind(true, None, I.read()),
                ALIAS
                    .read()
                    .assign(pick(random, &["/", "&", "%"]), Expr::size(2)),
            ]);
            ALIAS.read()
        }
        8 => I
            .read()
            .binary("*", Expr::size(1 << 63))
            .binary(">>", Expr::size(63)),
        9 => Expr::If(Box::new([
            X.at(I.read()).binary(">", Expr::whole(DATA.kind, 0)),
            I.read(),
            Expr::size(1),
        ])),
        _ => I.read(),
    };
    let at = |index: Expr| vec![act(Y.at(index))];
    let strided = |owner: Expr| owner.binary("*", WIDTH.read());
    let statements = match random.u8(..14) {
        0 => at(owner.binary("+", number(random))),
        1 => at(owner.binary("+", POSITIONS.at(I.read()))),
        2 => at(owner
            .binary("*", number(random))
            .binary("+", number(random))),
        3 => at(strided(owner).binary("+", Expr::size(random.usize(..2)))),
        4 => vec![J.over(
            Role::Serial,
            Expr::size(0),
            WIDTH.read(),
            at(strided(owner).binary("+", J.read())),
        )],
        5 => vec![J.over(
            Role::Serial,
            Expr::size(0),
            WIDTH.read(),
            at(plus(
                strided(owner).binary("+", J.read()),
                random.usize(..2),
            )),
        )],
        6 => vec![J.over(
            Role::Serial,
            Expr::size(0),
            WIDTH.read(),
            at(owner.binary("+", J.read())),
        )],
        7 => vec![J.over(Role::Serial, owner.clone(), plus(owner, 2), at(J.read()))],
        8 => vec![K.over(
            Role::Serial,
            POSITIONS.at(I.read()),
            OFFSETS.at(plus(I.read(), 1)),
            at(K.read()),
        )],
        9..12 => {
            let index = match random.u8(..5) {
                0 => plus(K.read(), 1),
                1 => K.read().binary("+", I.read()),
                2 => K.read().binary("-", OFFSETS.at(owner.clone())),
                _ => K.read(),
            };
            let range = Range {
                from: OFFSETS.at(owner.clone()),
                to: OFFSETS.at(plus(owner, pick(random, &[1, 1, 1, 2]))),
                inclusive: random.u8(..4) == 0,
                adapters: Vec::new(),
            };
            vec![Statement::For(K, Role::Serial, range, at(index))]
        }
        _ => at(owner),
    };
    before.extend(statements);
    Statement::If(N.read().binary(">", Expr::size(0)), before, Vec::new())
}

/// Uses of an outer variable that are neither a reduction nor a running total.
fn through_variable(random: &mut Rng) -> Vec<Statement> {
    let (sum, x) = (|| SUM.read(), || X.at(I.read()));
    let show = SEEN.at(I.read()).assign("", sum());
    let when = |condition: Expr, then: Statement| Statement::If(condition, vec![then], Vec::new());
    let odd = |value: Expr| {
        value
            .binary("&", Expr::whole(DATA.kind, 1))
            .binary("==", Expr::whole(DATA.kind, 1))
    };
    let other = pick(random, &["*", "^", "|", "&", "min", "max", "<<", ""]);
    let add = sum().assign("+", x());
    match random.u8(..9) {
        0 => vec![sum().assign(other, x()), show],
        1 => vec![add, sum().assign(other, x())],
        2 => vec![sum().assign("+", sum().binary("^", x()))],
        3 => vec![when(odd(sum()), add)],
        4 => vec![when(odd(sum()), Statement::Continue), add],
        5 => vec![
            ALIAS.bind(true, None, x()),
            when(odd(sum()), ALIAS.read().assign("*", x())),
            sum().assign("+", ALIAS.read()),
        ],
        6 => vec![J.over(
            Role::Serial,
            Expr::size(0),
            sum().cast(Type::USIZE).binary("%", Expr::size(3)),
            vec![add],
        )],
        7 => vec![J.over(
            Role::Serial,
            Expr::size(0),
            Expr::size(3),
            vec![when(odd(sum()), Statement::Break), add],
        )],
        _ => vec![show, sum().assign("+", SEEN.at(I.read()).binary("^", x()))],
    }
}

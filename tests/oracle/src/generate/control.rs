//! The kernel's body: parallel loops, the statements between them, and the control flow around them.

use super::parallel::Loop;
use super::{Generator, Place};
use crate::parts::*;

impl Generator {
    pub(super) fn body(&mut self) {
        self.kernel.main.attribute = "#[sparse_kernel]";
        self.kernel.main.name = format!("k{}", self.kernel.seed);
        self.place.may_return = self.one_in(5);
        if self.place.may_return && self.random.bool() {
            self.place.result = Some(self.any_type());
        }
        let depth = match self.kernel.family() {
            Family::General => self.pick(&[0, 0, 0, 0, 0, 0, 1, 1, 1, 2]),
            Family::Everyday | Family::Dependent => self.one_in(8).into(),
            // Rounds would repeat a nest's sums more often than they stay exact.
            Family::Nests => 0,
        };
        let mut body = self.stages(depth);
        body.extend(self.scalar_statements());
        if let Some(ty) = self.place.result {
            let value = self.leaf(ty, true);
            self.kernel.main.results.push((ty, value));
        }
        for (_, variable) in self.visible().collect::<Vec<_>>() {
            let value = self.read(variable, 0);
            if !self.place.may_return && self.kernel.main.results.len() < 3 && self.random.bool() {
                self.kernel.main.results.push((variable.ty, value));
            } else {
                body.push(self.show(variable.ty, value));
            }
        }
        // What is there already declares the variables that outlive a round.
        self.kernel.main.body.extend(body);
    }

    /// Stores a value in a new device scalar.
    fn show(&mut self, ty: Type, value: Expr) -> Statement {
        let scalar = self.output(ty, Passing::DeviceScalar, Fill::Any, Check::Exact);
        Expr::Deref(scalar).assign("", value)
    }

    /// One or more parallel loops, each under at most `depth` levels of control flow.
    fn stages(&mut self, depth: u32) -> Vec<Statement> {
        let mut statements = Vec::new();
        let mut depths = vec![depth];
        while self.one_in(if self.small { 6 } else { 2 }) {
            depths.push(0);
        }
        self.random.shuffle(&mut depths);
        for depth in depths {
            statements.extend(self.scalar_statements());
            statements.extend(self.sometimes_jump());
            if self.loops_left > 0 {
                statements.extend(self.stage(depth));
            }
        }
        statements.extend(self.sometimes_jump());
        statements
    }

    fn stage(&mut self, depth: u32) -> Vec<Statement> {
        let Some(depth) = depth.checked_sub(1) else {
            self.loops_left -= 1;
            return match self.kernel.family() {
                Family::General | Family::Dependent => self.parallel_loop(None),
                Family::Nests => self.nest(),
                Family::Everyday => self.everyday_stage(),
            };
        };
        match self.random.u8(..8) {
            0 | 1 => {
                let condition = self.toss();
                let then = self.arm(self.place, depth);
                let otherwise = if self.random.bool() {
                    self.arm(self.place, 0)
                } else {
                    Vec::new()
                };
                vec![branch(&condition, &then, &otherwise)]
            }
            2 => vec![self.three_ways(depth)],
            3 | 4 => self.while_rounds(depth),
            5 => self.endless_rounds(depth),
            _ => vec![self.serial_rounds(depth)],
        }
    }

    /// Stages in a scope of their own, whose variables are shown before it ends.
    fn arm(&mut self, place: Place, depth: u32) -> Vec<Statement> {
        self.within(place, |this| {
            let first = this.scope.len();
            let mut statements = this.stages(depth);
            statements.extend(this.show_from(first));
            statements
        })
    }

    fn show_from(&mut self, first: usize) -> Vec<Statement> {
        let variables: Vec<_> = self.visible().filter(|&(at, _)| at >= first).collect();
        let show = |(_, variable)| {
            let value = self.read(variable, 0);
            self.show(variable.ty, value)
        };
        variables.into_iter().map(show).collect()
    }

    fn three_ways(&mut self, depth: u32) -> Statement {
        let passing = self.pick(&[Passing::ByValue, Passing::DeviceScalar]);
        let ty = self.integer_element();
        let subject = self.parameter(ty, passing, Fill::Whole).name;
        let star = if passing == Passing::ByValue { "" } else { "*" };
        let first = braced(&self.arm(self.place, depth));
        let second = braced(&self.arm(self.place, 0));
        format!("match {star}{subject} {{\n0 | 2 => {first}\n1 => {second}\n_ => {{}}\n}}")
    }

    /// A `while` that goes on for up to three rounds, as long as each round says so.
    fn while_rounds(&mut self, depth: u32) -> Vec<Statement> {
        let turns = self.unique_name();
        let go_on = self.unique_name();
        self.declare(turns, Type::USIZE, false);
        let body = self.within(self.in_rounds(), |this| {
            let first = this.scope.len();
            let mut body = vec![format!("{turns} += 1;")];
            body.extend(this.stages(depth));
            body.extend(this.show_from(first));
            body.push(format!("{go_on} = {};", this.toss()));
            body
        });
        let most = self.round_count();
        vec![
            format!("let mut {turns}: usize = 0;\nlet mut {go_on} = true;"),
            format!("while {turns} < {most} && {go_on} {}", braced(&body)),
        ]
    }

    fn endless_rounds(&mut self, depth: u32) -> Vec<Statement> {
        let turns = self.unique_name();
        self.declare(turns, Type::USIZE, false);
        let most = self.round_count();
        let mut body = vec![format!(
            "if {turns} == {most} {{\nbreak;\n}}\n{turns} += 1;"
        )];
        body.extend(self.arm(self.in_rounds(), depth));
        vec![
            format!("let mut {turns}: usize = 0;"),
            format!("loop {}", braced(&body)),
        ]
    }

    /// A `for`, mostly `#[serial]`, whose rounds may each take a group of the rows.
    fn serial_rounds(&mut self, depth: u32) -> Statement {
        let round = self.unique_name();
        let range = format!("0..{}", self.round_count());
        let range = adapted(&range, self.pick(&["", "", ".rev()", ".step_by(2)"]));
        let (mark, place) = if self.one_in(3) {
            let regrouped = self.in_regrouped_loop();
            (
                DOUBTFUL,
                Place {
                    in_rounds: true,
                    ..regrouped
                },
            )
        } else {
            ("#[serial] ", self.in_rounds())
        };
        let body = self.within(place, |this| {
            this.declare(round, Type::USIZE, false);
            if !this.one_in(3) {
                return this.arm(this.place, depth);
            }
            let starts = this.positions(Extent::Fixed(4), Fill::Groups);
            let first = this.scope.len();
            let group = format!("{starts}[{round}]..{starts}[{round} + 1]");
            let mut body = this.parallel_loop(Some(group));
            body.extend(this.show_from(first));
            body
        });
        format!("{mark}for {round} in {range} {}", braced(&body))
    }

    fn in_rounds(&self) -> Place {
        Place {
            in_rounds: true,
            ..self.in_loop()
        }
    }

    /// At most 3, and known to the compiler, to the host, or only to the device.
    fn round_count(&mut self) -> Expr {
        let fill = Fill::Size(Extent::Width);
        match self.random.u8(..3) {
            0 => Expr::Constant("3usize".to_owned()),
            1 => self.size(Extent::Width),
            _ => Expr::Deref(self.input(Type::USIZE, Passing::DeviceScalar, fill)),
        }
    }

    fn sometimes_jump(&mut self) -> Option<Statement> {
        if !self.one_in(3) {
            return None;
        }
        let jump = self.bare_jump()?;
        Some(when(&self.toss().unary("!"), &[jump]))
    }

    /// A condition that holds in some launches and not in others, often of what the last loop found.
    fn toss(&mut self) -> Expr {
        let latest = self.visible().last().map(|(_, variable)| variable);
        match (self.random.u8(..8), latest) {
            (0..4, Some(variable)) if variable.ty.is_integer() => {
                let rest = self.read(variable, 0).binary("%", Expr::size(3));
                rest.binary("!=", Expr::size(0))
            }
            (0..4, Some(variable)) if variable.ty == Type::BOOL => self.read(variable, 0),
            (0 | 4, _) => self.purely(|this| this.condition(1)),
            (1 | 5, _) => self
                .parameter(Type::BOOL, Passing::ByValue, Fill::Any)
                .name
                .read(),
            _ => Expr::Deref(
                self.parameter(Type::BOOL, Passing::DeviceScalar, Fill::Any)
                    .name,
            ),
        }
    }

    /// What runs once, between the loops.
    fn scalar_statements(&mut self) -> Vec<Statement> {
        // The arrays that the last loop wrote may be read again.
        self.current = Loop::default();
        let mut statements = Vec::new();
        while self.one_in(if self.small { 16 } else { 4 }) {
            if self.one_in(3) {
                let ty = self.type_where(Type::is_element);
                let array = self.input(ty, Passing::Slice(Extent::Dense.plus(0)), Fill::Any);
                self.declared(array).mutable = true;
                let index = self.index_into(array, 1);
                statements.push(array.at(index).assign("", self.expression(ty, 2, true)));
            } else {
                statements.extend(self.statement(2));
            }
        }
        statements
    }
}

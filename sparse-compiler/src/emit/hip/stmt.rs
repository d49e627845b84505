//! Statements.

use super::Printer;
use crate::serial::{Adapter, Effects, Expr, ExprKind, For, Op, Stmt, VarId};

impl Printer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let line = match stmt {
            Stmt::Let(var, value) => {
                let value = value
                    .as_ref()
                    .map_or("{}".to_owned(), |value| self.converted(value));
                format!("{} = {value};", self.binding(*var))
            }
            Stmt::Assign(target, value) => match value.list_change() {
                Some((op, operands)) => format!("{};", self.on_list(op, operands)),
                None => self.assignment(target, value),
            },
            Stmt::Store(access, value) if self.waits(access) => {
                self.on_mailbox("publish", access, &format!(", {}", self.expr(value))) + ";"
            }
            Stmt::Store(access, value) => format!(
                "lane.store({}, {}{});",
                self.place(access),
                self.expr(value),
                self.site_of(access)
            ),
            Stmt::Update(access, _, value) => format!(
                "lane.accumulate({}, {}{});",
                self.place(access),
                self.expr(value),
                self.site_of(access)
            ),
            Stmt::If(..) => return self.branches(stmt),
            Stmt::For(inner) => return self.for_loop(inner),
            Stmt::While(condition, body) => {
                return self.repeated(
                    &format!("while (lane.step() && {})", self.conjunct(condition)),
                    None,
                    body,
                );
            }
            Stmt::Break(_) => "break;".to_owned(),
            Stmt::Continue => self.skip.to_owned(),
            Stmt::Return(value) => {
                format!("lane.give({});", self.expr(value))
            }
            Stmt::Print(values, site) => format!(
                "sk::print(lane, ORIGIN, {}{});",
                self.site(*site),
                self.further_arguments(values)
            ),
            Stmt::Check(condition, values, site)
                if self.function.sites[*site].message.is_some() =>
            {
                format!(
                    "sk::check_showing(lane, {}, {}{});",
                    self.expr(condition),
                    self.site(*site),
                    self.further_arguments(values)
                )
            }
            Stmt::Check(condition, shown, site) => {
                let shown: String = shown
                    .iter()
                    .map(|number| format!(", {}", self.converted(number)))
                    .collect();
                format!(
                    "lane.check({}, {}{shown});",
                    self.expr(condition),
                    self.site(*site)
                )
            }
            Stmt::CheckRange(range) => format!(
                "lane.check_range({}, {}, {}, {}, {});",
                self.names.arrays[range.array],
                self.converted(&range.start),
                self.converted(&range.end),
                range.shift,
                self.site(range.site)
            ),
            Stmt::Try(body, passed) => {
                let head = format!("{} = lane.passes([&]", self.binding(*passed));
                return self.braced(&head, ");", |printer| printer.block(body));
            }
            Stmt::Discard(value) => match &value.kind {
                ExprKind::Load(access) if self.waits(access) => {
                    self.on_mailbox("request", access, "") + ";"
                }
                _ => format!("(void)({});", self.expr(value)),
            },
        };
        self.line(&line);
    }

    /// Each after a comma.
    fn further_arguments(&self, values: &[Expr]) -> String {
        let argument = |value| format!(", {}", self.expr(value));
        values.iter().map(argument).collect()
    }

    /// The left side of a `let`.
    fn binding(&self, var: VarId) -> String {
        if self.members.contains(&var) {
            self.names.vars[var].clone()
        } else if self.function.vars[var].assigned {
            self.declaration(var)
        } else {
            format!("const {}", self.declaration(var))
        }
    }

    /// `sum += x` where C has that operator, and `sum = ..` elsewhere.
    fn assignment(&self, target: &Expr, value: &Expr) -> String {
        let (place, whole) = (self.expr(target), self.converted(value));
        if let ExprKind::Op(op @ (Op::Add | Op::Sub | Op::Mul), both) = &value.kind
            && let Some(sign) = op.sign()
            && target
                .as_var()
                .is_some_and(|var| both[0].as_var() == Some(var))
            && whole.starts_with(&format!("{place} {sign} "))
        {
            return format!("{place} {sign}= {};", self.converted(&both[1]));
        }
        format!("{place} = {whole};")
    }

    fn branches(&mut self, first: &Stmt) {
        let (mut rest, mut opening) = (std::slice::from_ref(first), "");
        while let [Stmt::If(condition, then, otherwise)] = rest {
            self.line(&format!("{opening}if ({}) {{", self.expr(condition)));
            self.indented(|printer| printer.block(then));
            (rest, opening) = (otherwise, "} else ");
        }
        if !rest.is_empty() {
            self.line("} else {");
            self.indented(|printer| printer.block(rest));
        }
        self.line("}");
    }

    fn for_loop(&mut self, inner: &For) {
        let (name, declaration) = (
            self.names.vars[inner.var].clone(),
            self.declaration(inner.var),
        );
        let (start, end) = (self.expr(&inner.start), self.expr(&inner.end));
        let step = match inner.is_brief() {
            Some(true) => String::new(),
            Some(false) => " && lane.step()".to_owned(),
            None => format!(" && (sk::brief({start}, {end}) || lane.step())"),
        };
        if inner.inclusive || !inner.adapters.is_empty() {
            let adapters = inner.adapters.iter().map(|adapter| match adapter {
                Adapter::Rev => ".rev()".to_owned(),
                Adapter::StepBy(step) => format!(".step_by({})", self.converted(step)),
            });
            let range = format!(
                "sk::range{}({start}, {end}){}",
                if inner.inclusive { "_inclusive" } else { "" },
                adapters.collect::<String>()
            );
            let steps = self.names.fresh(&format!("{name}_steps"));
            let head =
                format!("for (auto {steps} = {range}; {steps}.more{step}; {steps}.advance())");
            return self.repeated(
                &head,
                Some(format!("const {declaration} = {steps}.value();")),
                &inner.body,
            );
        }
        let (mut first, mut limit) = (
            format!("{declaration} = {}", self.converted(&inner.start)),
            self.limit(&inner.end),
        );
        if !inner.end.is_simple() || Effects::of(&inner.body).disturbs(&inner.end) {
            limit = self.names.fresh(&format!("{name}_end"));
            first += &format!(", {limit} = {end}");
        }
        self.repeated(
            &format!("for ({first}; {name} < {limit}{step}; {name}++)"),
            None,
            &inner.body,
        );
    }

    fn repeated(&mut self, head: &str, first: Option<String>, body: &[Stmt]) {
        let outer = std::mem::replace(&mut self.skip, "continue;");
        self.braced(head, "", |printer| {
            first.iter().for_each(|line| printer.line(line));
            printer.block(body);
        });
        self.skip = outer;
    }
}

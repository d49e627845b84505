//! Statements.

use super::Printer;
use crate::serial::{Adapter, Effects, For, Stmt};

impl Printer<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        let line = match stmt {
            Stmt::Let(var, value) => {
                let target = match (
                    self.members.contains(var),
                    self.function.vars[*var].assigned,
                ) {
                    (true, _) => self.names.vars[*var].clone(),
                    (false, true) => self.declaration(*var),
                    (false, false) => format!("const {}", self.declaration(*var)),
                };
                format!(
                    "{target} = {};",
                    value
                        .as_ref()
                        .map_or("{}".to_owned(), |value| self.converted(value))
                )
            }
            Stmt::Assign(target, value) => {
                format!("{} = {};", self.expr(target), self.converted(value))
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
            Stmt::Discard(value) => format!("(void)({});", self.expr(value)),
        };
        self.line(&line);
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

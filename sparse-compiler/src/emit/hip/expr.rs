//! Types and expressions. An operator is C's own wherever that means what Rust's does, and a function of `sk` elsewhere.

use super::Printer;
use crate::serial::{
    Access, Class, Expr, ExprKind, Len, ListOp, Named, Op, Prim, SiteId, Storage, Ty,
};

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tightness {
    Choice,
    Or,
    And,
    Comparison,
    Bits,
    Sum,
    Product,
    Unary,
    Whole,
}

impl Printer<'_> {
    pub(super) fn ty(&self, ty: &Ty) -> String {
        match ty {
            Ty::Prim(prim) => prim.short_name(),
            Ty::Param(param) => self.names.generics[*param].clone(),
            Ty::RealOf(param) => format!("sk::Real<{}>", self.names.generics[*param]),
            Ty::Tuple(members) => format!(
                "sk::Tuple<{}>",
                members
                    .iter()
                    .map(|member| self.ty(member))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Ty::Array(element, Len::Growing) => format!("sk::Growing<{}>", self.ty(element)),
            Ty::Array(element, len) => {
                format!("sk::Local<{}, {}>", self.ty(element), self.len(*len))
            }
            Ty::Hole(hole) => self.names.holes[*hole].clone(),
            Ty::Never => self.ty(&Ty::UNIT),
        }
    }

    fn len(&self, len: Len) -> String {
        match len {
            Len::Literal(len) => len.to_string(),
            Len::Constant(constant) => self.names.constants[constant].clone(),
            Len::Growing => unreachable!("a list has a type of its own"),
        }
    }

    pub(super) fn site(&self, site: SiteId) -> String {
        site.to_string()
    }

    /// With exactly its type.
    pub(super) fn expr(&self, expr: &Expr) -> String {
        self.bound(expr).0
    }

    /// For a place that converts it to its type, so that a small literal needs no suffix.
    pub(super) fn converted(&self, expr: &Expr) -> String {
        small_literal(expr).unwrap_or_else(|| self.expr(expr))
    }

    /// As an operand of `&&`.
    pub(super) fn conjunct(&self, expr: &Expr) -> String {
        self.operand(expr, Tightness::And)
    }

    /// As the right side of `<`.
    pub(super) fn limit(&self, expr: &Expr) -> String {
        small_literal(expr).unwrap_or_else(|| self.operand(expr, Tightness::Sum))
    }

    /// The array and, unless it is a scalar, the index.
    pub(super) fn place(&self, access: &Access) -> String {
        let (array, index) = (
            &self.names.arrays[access.array],
            self.converted(&access.index),
        );
        if self.function.arrays[access.array].storage == Storage::Scalar {
            return array.clone();
        }
        let index = if access.is_hoisted {
            format!("sk::within({index})")
        } else {
            index
        };
        let index = if access.is_wide {
            format!("sk::wide({index})")
        } else {
            index
        };
        format!("{array}, {index}")
    }

    pub(super) fn waits(&self, access: &Access) -> bool {
        self.function.arrays[access.array].usage.waits()
    }

    /// A call of a method of `mailbox.hip`.
    pub(super) fn on_mailbox(&self, method: &str, access: &Access, more: &str) -> String {
        let mailbox = &self.names.arrays[access.array];
        format!(
            "{mailbox}.{method}(lane, {}{more})",
            self.converted(&access.index)
        )
    }

    /// The last argument of an access.
    pub(super) fn site_of(&self, access: &Access) -> String {
        if self.function.arrays[access.array].storage == Storage::Scalar {
            String::new()
        } else {
            format!(", {}", self.site(access.site))
        }
    }

    fn operand(&self, expr: &Expr, least: Tightness) -> String {
        let (text, own) = self.bound(expr);
        if own < least || own == Tightness::Bits {
            format!("({text})")
        } else {
            text
        }
    }

    pub(super) fn list(&self, exprs: &[Expr]) -> String {
        exprs
            .iter()
            .map(|expr| self.expr(expr))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub(super) fn arena(&self) -> &str {
        &self.names.arrays[self.plan.arena.expect("a kernel with maps has an arena")]
    }

    /// One that changes its list does so in place, and may need memory.
    pub(super) fn on_list(&self, op: ListOp, operands: &[Expr]) -> String {
        let list = self.operand(&operands[0], Tightness::Whole);
        let mut arguments = self.list(&operands[1..]);
        if op.changes_list() {
            arguments = format!("{}, {arguments}", self.arena());
        }
        format!("{list}.{}({arguments})", op.name())
    }

    fn bound(&self, expr: &Expr) -> (String, Tightness) {
        let ty = || self.ty(&expr.ty);
        let whole = match &expr.kind {
            ExprKind::Nothing if !expr.ty.is_void() => format!("{}{{}}", ty()),
            ExprKind::Nothing => "sk::tuple()".to_owned(),
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value) => integer(*value, &ty()),
            ExprKind::Float(digits) => float(digits, &expr.ty, &ty()),
            ExprKind::Named(Named::Associated(name)) => {
                format!("sk::{}<{}>()", associated(name), ty())
            }
            ExprKind::Named(Named::Identity(fold)) => format!("sk::{fold:?}::identity<{}>()", ty()),
            ExprKind::Named(Named::DebugBuild) => "DEBUG_BUILD".to_owned(),
            ExprKind::Named(Named::AllowsWide(_)) => {
                unreachable!("the host chooses a wide version")
            }
            ExprKind::Constant(constant) => format!(
                "{}{}",
                self.names.constants[*constant],
                if self.function.constants[*constant].is_integer() {
                    ""
                } else {
                    "()"
                }
            ),
            ExprKind::Var(var) => self.names.vars[*var].clone(),
            ExprKind::Len(array) => format!("{}.len()", self.names.arrays[*array]),
            ExprKind::Load(access) if self.waits(access) && access.is_hoisted => {
                format!("{}.received()", self.names.arrays[access.array])
            }
            ExprKind::Load(access) if self.waits(access) => self.on_mailbox("read", access, ""),
            ExprKind::Load(access) => {
                format!("lane.load({}{})", self.place(access), self.site_of(access))
            }
            ExprKind::Op(Op::List(op), operands) => self.on_list(*op, operands),
            ExprKind::Op(op, operands) => match self.infix(*op, operands) {
                Some(infix) => return infix,
                None if *op == Op::Len => {
                    format!("{}.LEN", self.operand(&operands[0], Tightness::Whole))
                }
                None if matches!(op, Op::FromParts | Op::Bits("from_bits")) => {
                    format!("sk::{}<{}>({})", op.function(), ty(), self.list(operands))
                }
                None => format!("sk::{}({})", op.function(), self.list(operands)),
            },
            ExprKind::Checked(op, operands, site) => format!(
                "lane.{}({}, {})",
                op.function(),
                self.list(operands),
                self.site(*site)
            ),
            ExprKind::Cast(value) if value.ty == expr.ty => return self.bound(value),
            ExprKind::Cast(value) => format!("sk::cast<{}>({})", ty(), self.expr(value)),
            ExprKind::Select(parts) => {
                let [condition, then] =
                    [&parts[0], &parts[1]].map(|part| self.operand(part, Tightness::Or));
                return (
                    format!("{condition} ? {then} : {}", self.expr(&parts[2])),
                    Tightness::Choice,
                );
            }
            ExprKind::Tuple(members) => format!("sk::tuple({})", self.list(members)),
            ExprKind::Field(whole, n) => format!("sk::field<{n}>({})", self.expr(whole)),
            ExprKind::List(elements) => format!("{}{{{{{}}}}}", ty(), self.list(elements)),
            ExprKind::Repeat(element) => {
                format!("sk::repeat<{}::LEN>({})", ty(), self.expr(element))
            }
            ExprKind::Element(parts, site) if parts[0].ty.is_list() => format!(
                "{}.at({}, lane, {}, {})",
                self.operand(&parts[0], Tightness::Whole),
                self.arena(),
                self.converted(&parts[1]),
                self.site(*site)
            ),
            ExprKind::Element(parts, site) => format!(
                "lane.element({}, {}, {})",
                self.expr(&parts[0]),
                self.converted(&parts[1]),
                self.site(*site)
            ),
            ExprKind::Combine(operator, both) => {
                let name = &self.names.operators[*operator];
                format!("{name}::apply(lane, {})", self.list(&both[..]))
            }
            ExprKind::Holds(condition) => {
                format!("lane.holds([&] {{ return {}; }})", self.expr(condition))
            }
            ExprKind::Slot(keys, key) => format!(
                "lane.slot({}, {})",
                self.names.arrays[*keys],
                self.converted(key)
            ),
        };
        (whole, Tightness::Whole)
    }

    fn infix(&self, op: Op, operands: &[Expr]) -> Option<(String, Tightness)> {
        use Tightness::{And, Bits, Comparison, Or, Product, Sum, Unary, Whole};
        let op = op.plain();
        let ty = &operands[0].ty;
        let is_float = matches!(
            ty.class(&self.function.generics),
            Class::Real | Class::Scalar
        );
        let wraps = matches!(ty, Ty::Prim(Prim::U32 | Prim::U64 | Prim::Usize));
        let (own, left, right) = match op {
            Op::Neg if is_float => {
                return Some((format!("-{}", self.operand(&operands[0], Whole)), Unary));
            }
            Op::Not if *ty == Ty::BOOL => {
                return Some((format!("!{}", self.operand(&operands[0], Whole)), Unary));
            }
            Op::Add | Op::Sub if is_float || wraps => (Sum, Sum, Product),
            Op::Mul if is_float || wraps => (Product, Product, Unary),
            Op::Div => (Product, Product, Unary),
            Op::BitAnd | Op::BitOr | Op::BitXor if wraps => (Bits, Unary, Unary),
            Op::And => (And, And, Comparison),
            Op::Or => (Or, Or, Comparison),
            _ if op.compares() => (Comparison, Sum, Sum),
            _ => return None,
        };
        let right =
            small_literal(&operands[1]).unwrap_or_else(|| self.operand(&operands[1], right));
        Some((
            format!(
                "{} {} {right}",
                self.operand(&operands[0], left),
                op.sign()?
            ),
            own,
        ))
    }
}

fn small_literal(expr: &Expr) -> Option<String> {
    match expr.kind {
        ExprKind::Int(value) if (0..=i32::MAX.into()).contains(&value) => Some(value.to_string()),
        _ => None,
    }
}

fn integer(value: i128, ty: &str) -> String {
    match (ty, i32::try_from(value)) {
        ("i32", Ok(0..)) => value.to_string(),
        (_, Ok(_)) => format!("{ty}({value})"),
        _ => format!("{ty}({}ull)", value as u64),
    }
}

fn float(digits: &str, ty: &Ty, name: &str) -> String {
    let (narrow, wide) = crate::serial::round(digits);
    let narrow = if narrow.is_finite() {
        format!("{narrow:?}f")
    } else {
        "sk::infinity<f32>()".to_owned()
    };
    match ty {
        Ty::Prim(Prim::F32) => format!("sk::opaque({narrow})"),
        Ty::Prim(Prim::F64) => format!("{wide:?}"),
        _ => format!("sk::literal<{name}>({narrow}, {wide:?})"),
    }
}

fn associated(name: &str) -> String {
    match name {
        "NAN" => "not_a_number".to_owned(),
        "MAX" => "greatest".to_owned(),
        "MIN" => "least".to_owned(),
        _ => name.to_lowercase(),
    }
}

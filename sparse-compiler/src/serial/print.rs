//! Prints the serial IR as Rust-like text, for tests and for finding out what a pass did.
//!
//! The text is Rust but for three things. Variables that share a name are told apart by their numbers, as `x'2` and
//! `x'5`. An operation that can fault is a method such as `checked_div`, followed by `?`. A device scalar is an array of
//! one element.

use super::{
    Access, Adapter, Expr, ExprKind, For, Function, Mark, Named, Op, Operator, Param, Promise,
    Stmt, Storage, Ty, VarId,
};
use quote::ToTokens;

/// The function's associative operators, and then the function itself.
pub fn function(function: &Function) -> String {
    let mut text = String::new();
    for defined in &function.operators {
        text += &operator(function, defined);
    }
    let body = block(function, &function.body, 1);
    text + &format!("{} {{\n{body}}}\n", signature(function))
}

/// One statement a line, each indented by `indent` levels of four spaces.
pub fn block(function: &Function, block: &[Stmt], indent: usize) -> String {
    let margin = margin(indent);
    block
        .iter()
        .map(|stmt| format!("{margin}{}\n", statement(function, stmt, indent)))
        .collect()
}

/// The expression, with brackets around each operand that is itself an operation.
pub fn expr(function: &Function, node: &Expr) -> String {
    match &node.kind {
        ExprKind::Nothing => "()".to_owned(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Int(value) => value.to_string(),
        ExprKind::Float(digits) => digits.clone(),
        ExprKind::Named(Named::Associated(name)) => format!("{}::{name}", ty(function, &node.ty)),
        ExprKind::Named(Named::Identity(fold)) => format!("identity({fold:?})"),
        ExprKind::Named(Named::DebugBuild) => "cfg!(debug_assertions)".to_owned(),
        ExprKind::Named(Named::AllowsWide(array)) => {
            format!("{}.is_aligned()", function.arrays[*array].name)
        }
        ExprKind::Constant(constant) => path(&function.constants[*constant].path),
        ExprKind::Var(var) => name(function, *var),
        ExprKind::Len(array) => format!("{}.len()", function.arrays[*array].name),
        ExprKind::Load(access) => element(function, access),
        ExprKind::Op(op, operands) => match (op.sign(), &operands[..]) {
            (Some(sign), [one]) => format!("{sign}{}", operand(function, one)),
            (Some(sign), [left, right]) => {
                let left = operand(function, left);
                format!("{left} {sign} {}", operand(function, right))
            }
            _ => method(function, &method_name(*op), operands),
        },
        ExprKind::Checked(op, operands, _) => {
            method(function, &format!("checked_{}", op.function()), operands) + "?"
        }
        ExprKind::Cast(value) => {
            format!("{} as {}", operand(function, value), ty(function, &node.ty))
        }
        ExprKind::Select(parts) => {
            let [condition, then, otherwise] = parts.each_ref().map(|part| expr(function, part));
            format!("if {condition} {{ {then} }} else {{ {otherwise} }}")
        }
        ExprKind::Tuple(members) if members.len() == 1 => format!("({},)", list(function, members)),
        ExprKind::Tuple(members) => format!("({})", list(function, members)),
        ExprKind::Field(whole, n) => format!("{}.{n}", operand(function, whole)),
        ExprKind::List(elements) => format!("[{}]", list(function, elements)),
        ExprKind::Repeat(value) => format!("[{}; _]", expr(function, value)),
        ExprKind::Element(parts, _) => {
            let whole = operand(function, &parts[0]);
            format!("{whole}[{}]", expr(function, &parts[1]))
        }
        ExprKind::Holds(condition) => format!("holds!({})", expr(function, condition)),
        ExprKind::Slot(keys, key) => format!(
            "slot!({}, {})",
            function.arrays[*keys].name,
            expr(function, key)
        ),
        ExprKind::Combine(operator, both) => {
            let name = &function.operators[*operator].name;
            format!("{name}({})", list(function, &both[..]))
        }
    }
}

/// The expression as near as can be to the user's own words: without checks, and with plain names.
pub fn as_written(function: &Function, node: &Expr) -> String {
    let mut plain = node.clone();
    plain.each_mut(&mut |node| match &mut node.kind {
        ExprKind::Checked(op, operands, _) => {
            node.kind = ExprKind::Op(*op, std::mem::take(operands))
        }
        ExprKind::Holds(condition) => *node = (**condition).clone(),
        _ => {}
    });
    let text = expr(function, &plain);
    let mut pieces = text.split('\'');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
    [first].into_iter().chain(rest).collect()
}

/// The variable's name, with its number if another variable has the same name.
pub fn name(function: &Function, var: VarId) -> String {
    let name = &function.vars[var].name;
    let namesakes = function.vars.iter().filter(|other| other.name == *name);
    if namesakes.count() > 1 {
        format!("{name}'{var}")
    } else {
        name.clone()
    }
}

fn signature(function: &Function) -> String {
    let mut text = format!("fn {}", function.name());
    if !function.generics.is_empty() {
        let generics = function.generics.iter();
        let generics = generics.map(|generic| format!("{}: {:?}", generic.ident, generic.bound));
        text += &format!("<{}>", commas(generics));
    }
    let params = function.params.iter();
    text += &format!("({})", commas(params.map(|p| parameter(function, *p))));
    if function.result != Ty::UNIT {
        text += &format!(" -> {}", ty(function, &function.result));
    }
    text
}

fn parameter(function: &Function, param: Param) -> String {
    let array = match param {
        Param::Value(var) => return typed_name(function, var),
        Param::Array(array) => &function.arrays[array],
    };
    let promise = match array.promise {
        Some(Promise::Distinct) => "#[distinct] ",
        Some(Promise::Independent) => "#[independent] ",
        None => "",
    };
    let reference = if array.mutable { "&mut " } else { "&" };
    let element = ty(function, &array.element);
    if array.storage == Storage::Scalar {
        format!("{promise}{}: {reference}{element}", array.name)
    } else {
        format!("{promise}{}: {reference}[{element}]", array.name)
    }
}

fn operator(function: &Function, operator: &Operator) -> String {
    let earlier = typed_name(function, operator.earlier);
    let later = typed_name(function, operator.later);
    let body = block(function, &operator.body, 1);
    let result = expr(function, &operator.result);
    let name = &operator.name;
    format!("fn {name}({earlier}, {later}) {{\n{body}    {result}\n}}\n")
}

fn statement(function: &Function, stmt: &Stmt, indent: usize) -> String {
    let show = |node: &Expr| expr(function, node);
    let braced = |inner: &[Stmt]| {
        let lines = block(function, inner, indent + 1);
        format!("{{\n{lines}{}}}", margin(indent))
    };
    match stmt {
        Stmt::Let(var, value) => {
            let mutability = if function.vars[*var].mutable {
                "mut "
            } else {
                ""
            };
            let declared = format!("let {mutability}{}", typed_name(function, *var));
            match value {
                Some(value) => format!("{declared} = {};", show(value)),
                None => format!("{declared};"),
            }
        }
        Stmt::Assign(target, value) => format!("{} = {};", show(target), show(value)),
        Stmt::Store(access, value) => format!("{} = {};", element(function, access), show(value)),
        Stmt::Update(access, op, value) => {
            let sign = op.sign().map_or_else(|| method_name(*op), str::to_owned);
            format!("{} {sign}= {};", element(function, access), show(value))
        }
        Stmt::If(condition, then, otherwise) if otherwise.is_empty() => {
            format!("if {} {}", show(condition), braced(then))
        }
        Stmt::If(condition, then, otherwise) => {
            let condition = show(condition);
            format!("if {condition} {} else {}", braced(then), braced(otherwise))
        }
        Stmt::For(inner) => format!("{} {}", header(function, inner), braced(&inner.body)),
        Stmt::While(condition, body) => format!("while {} {}", show(condition), braced(body)),
        Stmt::Break(_) => "break;".to_owned(),
        Stmt::Continue => "continue;".to_owned(),
        Stmt::Return(value) => format!("return {};", show(value)),
        Stmt::Check(condition, _, site) => {
            let cause = function.sites[*site].cause;
            format!("check!({}, {cause:?});", show(condition))
        }
        Stmt::CheckRange(range) => {
            let array = &function.arrays[range.array].name;
            let (start, end) = (show(&range.start), show(&range.end));
            format!("check_range!({array}, {start}..{end}, {});", range.shift)
        }
        Stmt::Try(body, passed) => {
            format!("let {} = try {};", name(function, *passed), braced(body))
        }
        Stmt::Print(values, _) => {
            let values = Vec::from_iter(values.iter().map(show));
            format!("print!({});", values.join(", "))
        }
        Stmt::Discard(value) => format!("_ = {};", show(value)),
    }
}

fn header(function: &Function, inner: &For) -> String {
    let mark = match inner.source.mark {
        Some(Mark::Serial) => "#[serial] ",
        Some(Mark::Ordered) => "#[ordered] ",
        None => "",
    };
    let dots = if inner.inclusive { "..=" } else { ".." };
    let start = expr(function, &inner.start);
    let mut range = format!("{start}{dots}{}", expr(function, &inner.end));
    if !inner.adapters.is_empty() {
        range = format!("({range})");
    }
    for adapter in &inner.adapters {
        range += &match adapter {
            Adapter::Rev => ".rev()".to_owned(),
            Adapter::StepBy(step) => format!(".step_by({})", expr(function, step)),
        };
    }
    format!("{mark}for {} in {range}", name(function, inner.var))
}

fn operand(function: &Function, node: &Expr) -> String {
    let needs_brackets = match &node.kind {
        ExprKind::Op(op, _) => op.sign().is_some(),
        ExprKind::Int(value) => *value < 0,
        ExprKind::Cast(_) | ExprKind::Select(_) => true,
        _ => false,
    };
    if needs_brackets {
        format!("({})", expr(function, node))
    } else {
        expr(function, node)
    }
}

fn method(function: &Function, name: &str, operands: &[Expr]) -> String {
    match operands.split_first() {
        Some((receiver, rest)) => {
            let receiver = operand(function, receiver);
            format!("{receiver}.{name}({})", list(function, rest))
        }
        None => format!("{name}()"),
    }
}

fn method_name(op: Op) -> String {
    match op {
        Op::WrappingAdd | Op::WrappingSub | Op::WrappingMul => {
            format!("wrapping_{}", op.function())
        }
        _ => op.function(),
    }
}

fn element(function: &Function, access: &Access) -> String {
    let array = &function.arrays[access.array].name;
    format!("{array}[{}]", expr(function, &access.index))
}

fn typed_name(function: &Function, var: VarId) -> String {
    let declared = ty(function, &function.vars[var].ty);
    format!("{}: {declared}", name(function, var))
}

fn ty(function: &Function, ty: &Ty) -> String {
    ty.show(&function.generics)
}

fn path(path: &syn::Path) -> String {
    path.to_token_stream().to_string().replace(' ', "")
}

fn list(function: &Function, all: &[Expr]) -> String {
    commas(all.iter().map(|node| expr(function, node)))
}

fn commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn margin(indent: usize) -> String {
    "    ".repeat(indent)
}

#[cfg(test)]
mod tests {
    use crate::serial::parse;

    #[test]
    fn a_kernel_prints_much_as_it_was_written() {
        let text = "\
fn product<T: Scalar, I: SparseIndex>(p: &[I], val: &[T], y: &mut [T], n: usize) -> T {
    let mut total: T = T::ZERO;
    for row in (0..=n).rev() {
        for k in p[row]..p[row + 1] {
            y[row] += (val[k] + T::ONE) * (k as T);
        }
        if row > 3 {
            continue;
        } else {
            total = total + y[row.min(2)];
        }
    }
    return total;
}
";
        let written = text.replace("return total;", "total");
        assert_eq!(super::function(&parse(&written)), text);
    }

    #[test]
    fn variables_of_one_name_are_told_apart() {
        let function = parse("fn f(x: i32) { let x = x / 2; let y = x.wrapping_add(-1); }");
        let expected =
            "    let x'1: i32 = x'0.checked_div(2)?;\n    let y: i32 = x'1.wrapping_add(-1);\n";
        assert_eq!(super::block(&function, &function.body, 1), expected);
    }
}

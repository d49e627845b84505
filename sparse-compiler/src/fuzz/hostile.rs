//! Kernels that are deep, long, or small with a huge meaning.

/// Each is what opens, what stands in the middle, and what closes.
const EXPRESSIONS: &[(&str, &str, &str)] = &[
    ("(", "i", ")"),
    ("{", "i", "}"),
    ("[", "i", "]"),
    ("(", "i", ",)"),
    ("x[", "i", "]"),
    ("f(", "i", ")"),
    ("!", "i", ""),
    ("- ", "i", ""),
    ("* ", "i", ""),
    ("& ", "i", ""),
    ("&mut ", "i", ""),
    ("|| ", "i", ""),
    ("|a, b| ", "i", ""),
    ("return ", "i", ""),
    ("break ", "i", ""),
    (".. ", "i", ""),
    ("i = ", "i", ""),
    ("{ i } = ", "i", ""),
    ("", "i", " + i"),
    ("", "i", " + { i }"),
    ("", "i", " / i"),
    ("", "i", " as usize"),
    ("", "i", ".max(i)"),
    ("", "i", ".a"),
    ("", "i", "[0]"),
    ("", "i", "()"),
    ("", "i", "?"),
    ("i.max(", "i", ")"),
    ("if ", "true", " { true } else { false }"),
    ("match ", "i", " { _ => i }"),
    ("if i == 0 { i } else ", "{ i }", ""),
    ("match i { 0 => i, _ => ", "i", "}"),
    ("{ for j in 0..2 { let a = ", "i", "; } i }"),
    (
        "{ let mut a = i; while a > 0 && x[a] > 0 { a -= ",
        "i",
        "; } a }",
    ),
    ("(0..", "i", ").map(|i| i + 1).sum::<usize>()"),
    ("(|i| ", "i", ")(i)"),
    ("", "(0..i)", ".rev().skip(1)"),
    ("", "(0..i)", ".zip(x)"),
    ("", "x", "[1..]"),
    ("Some(", "i", ")"),
    ("{ assert!(0 < ", "i", "); i }"),
];

const TYPES: &[(&str, &str, &str)] = &[
    ("& ", "f32", ""),
    ("[", "f32", "; 2]"),
    ("[", "f32", "; 64]"),
    ("(", "f32", ", f32)"),
    ("A<", "f32", ">"),
    ("A<f32, ", "f32", ">"),
    ("A<{ 1 }, ", "f32", ">"),
    ("fn() -> ", "f32", ""),
    ("<", "A", " as B>::C"),
];

/// Each doubles something, or adds one more of it.
const STATEMENTS: &[&str] = &[
    "let a = a + a;",
    "let a = a * a + i;",
    "let a = (a, a);",
    "let a = [a, a];",
    "let a = x[a];",
    "let a = Some(a);",
    "let mut b; b = &mut b; b += a;",
    "let mut a = a; let a = &mut a;",
    "let a = |v| a(a(v));",
    "let x = x.into_iter().copied(); x.clone().count();",
    "let x = x.into_iter().zip(x); x.clone().count();",
    "y[i] += a;",
    "if a > 0 { continue; }",
];
/// More than the limits on nesting and on early exits.
const MOST_STATEMENTS: usize = 300;

const INNER_LOOP: &str = "for k in x[i]..x[i + 1] { y[i] += k; }";
/// Each inner loop is analysed with all of the outer loop's body, so the time grows with the square of their number.
const MOST_INNER_LOOPS: usize = 60;

pub fn kernels(size: usize) -> Vec<String> {
    let nest = |(open, middle, close): &(&str, &str, &str)| {
        open.repeat(size) + middle + &close.repeat(size)
    };
    let kernel = |generics: &str, parameters: &str, body: &str| {
        format!(
            "fn k<I: SparseIndex, {generics}>(x: &[I], y: &mut [I], {parameters}) {{ for i in 0..x.len() {{ {body} }} }}"
        )
    };
    let numbered = |each: &str| {
        (0..size)
            .map(|n| each.replace('#', &n.to_string()))
            .collect::<String>()
    };
    let mut kernels = vec![
        kernel(&numbered("T#: Element,"), &numbered("a#: T#,"), "y[i] = i;"),
        kernel("", &numbered("a#: &mut [u32],"), &numbered("a#[i] = 0;")),
        kernel(
            "",
            "",
            &format!("y[i] = match i {{ {} _ => i }};", numbered("# => x[#],")),
        ),
        kernel("", "", &format!("let {} = i;", nest(&("a @ ", "b", "")))),
        kernel(
            "",
            "",
            &format!("if {} {{ y[i] = 0; }}", nest(&("x[i] > 0 && ", "true", ""))),
        ),
        kernel(
            "",
            "",
            &format!("let a = [0; {}]; y[i] = a[i];", size.pow(4)),
        ),
    ];
    kernels.extend(
        EXPRESSIONS
            .iter()
            .map(|shape| kernel("", "", &format!("y[i] = {};", nest(shape)))),
    );
    kernels.extend(
        TYPES
            .iter()
            .map(|shape| kernel("", &format!("a: {}", nest(shape)), "y[i] = i;")),
    );
    let repeated = |each: &str, most: usize| {
        let statements = each.repeat(size.min(most));
        kernel("", "", &format!("let a = i; {statements} y[a] = y[a] + 1;"))
    };
    kernels.extend(
        STATEMENTS
            .iter()
            .map(|each| repeated(each, MOST_STATEMENTS)),
    );
    kernels.push(repeated(INNER_LOOP, MOST_INNER_LOOPS));
    kernels
}

//! Small changes to a good kernel. Most leave it Rust, so that they get past the parser.

use fastrand::Rng;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// `$` stands for a name from the kernel, and `;;` parts one choice from the next.
const EXPRESSIONS: &str = r#"
    $ ;; $[$] ;; $[$][$] ;; $.len() ;; $.0 ;; $.0.1 ;; $.99999999999 ;; $.a ;; *$ ;; &$ ;; -$ ;; !$ ;; $($) ;; $() ;; $::$ ;;
    () ;; ($,) ;; ($, $) ;; (($, $), $) ;; [] ;; [$; 0] ;; [$; $] ;; [[$; 2]; 2] ;; [($, $)] ;; [$, $][$] ;; ($, $).1 ;; {} ;;
    0 ;; 1 ;; 256u8 ;; -129i8 ;; 1u128 ;; 1f32 ;; 1e999 ;; 1e39f32 ;; 1.5u8 ;; 0xffffffffffffffffffffffffffffffffff ;;
    18446744073709551615 ;; 1 / 0 ;; 1 << 200 ;; 'a' ;; b'a' ;; "*/" ;; true ;; T::ZERO ;; T::Real::ONE ;; I::ZERO ;;
    T::MAX ;; f32::NAN ;; bool::MIN ;; <T>::ONE ;; T::from_parts() ;; u8::from_parts($, $) ;; crate::C0 ;; f::<T>($) ;;
    ($ as T) ;; ($ as I) ;; ($ as bool) ;; ($ as _) ;; ($ as ($, $)) ;; $.max() ;; $.max($, $) ;; $.sqrt() ;; $.powi($) ;;
    $.abs().abs() ;; $.rev() ;; ($..$) ;; (..) ;; ($ = $) ;; ($ += 1) ;; { $ += 1; $ } ;; (continue) ;; (break) ;; (return) ;;
    (return $) ;; { continue; } ;; if $ { $ } ;; if $ { $ } else { continue } ;; if let 0 = $ { $ } else { $ } ;; match $ {} ;;
    match $ { $ => $ } ;; match $ { 0 if $ => $, ..0 | 5.. => $, 9..=1 => $, _ => $ } ;; loop {} ;; (|| $) ;; $? ;; m!() ;; _ ;;
    Some($) ;; None ;; Ok(()) ;; &mut $ ;; $[$..] ;; &mut $[..$] ;; $.iter() ;; $.first() ;; $.unwrap() ;; [&mut $; 2] ;; $.clone() ;;
    (|$| $) ;; $.map($) ;; $.zip($) ;; $.sum() ;; $.min() ;; $.into() ;; ($ == $) ;; Default::default() ;; panic!() ;; P { $ }
"#;

const STATEMENTS: &str = r#"
    @; ;; let $ = @; ;; let mut $ = @; ;; let $; ;; let _ = @; ;; let ($, $) = @; ;; let ($, ..) = @; ;; let [$, $] = @; ;;
    let $: T = @; ;; let $: [T; 2] = @; ;; let $: (T, _) = @; ;; let $: I = @; ;; let ref $ = @; ;; let 0 = @ else { return }; ;;
    $ = @; ;; $ += @; ;; $[@] = @; ;; $[$] += @; ;; *$ += @; ;; $ = $.max(@); ;; ($, $) = ($, $); ;; @ = @; ;; $.0 = @; ;;
    for $ in @..@ { $[$] = @; } ;; for $ in $[$]..$[$ + 1] { $ += @; } ;; for _ in 0..$ {} ;; for $ in @ {} ;; for $ in 0.. {} ;;
    for $ in (0..$).step_by(@).step_by(0).rev().rev() {} ;; while @ {} ;; while true { break; } ;; 'a: for $ in 0..1 { break 'a; } ;;
    if @ { continue; } ;; if @ { for $ in 0..$ { $[$] = @; } } ;; break; ;; continue; ;; return; ;; return @; ;; assert!(); ;;
    assert!(@); ;; assert!(@, "{}", $); ;; assert!(,); ;; const $: usize = 1; ;; fn f() {} ;; #[cfg(any())] let $ = @; ;; unsafe {} ;;
    let Some($) = @ else { break }; ;; let [$, ..] = @; ;; let $: &mut [T] = @; ;; let $: Option<_> = @; ;; [$, $] = @; ;; $ = &mut $;
"#;

const TOKENS: &str = r#"
    T ;; I ;; T::Real ;; f32 ;; i8 ;; usize ;; bool ;; Complex64 ;; Real ;; Scalar ;; Element ;; SparseIndex ;; Real + Scalar ;;
    mut ;; & ;; &mut ;; &'static ;; self ;; const ;; async ;; unsafe ;; #[distinct] ;; #[independent] ;; #[distinct(a)] ;; , ;; ;
"#;

const OPERATORS: &[&str] = &[
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", "<", "==", "&&", "=", "+=", "..", "..=",
];

pub fn mutant(random: &mut Rng, item: TokenStream) -> String {
    let mut words = Vec::new();
    flatten(item, &mut words);
    let is_name = |word: &&String| syn::parse_str::<syn::Ident>(word).is_ok();
    let names: Vec<String> = words.iter().filter(is_name).cloned().collect();
    let body = words.iter().position(|word| word == "{").unwrap();
    for _ in 0..random.usize(1..3) {
        let from = if random.u8(..6) == 0 { 0 } else { body };
        let at = random.usize(from..words.len());
        let word = words[at].clone();
        words[at] = match word.as_str() {
            ";" | "{" => word + &fill(random, STATEMENTS, &names),
            "[" | "(" => {
                word + &fill(random, EXPRESSIONS, &names)
                    + random.choice([" + ", " * ", " - "]).unwrap()
            }
            "]" | ")" | "}" => fill(random, "@ ;; + @ ;; , @ ;; ;; ;; .len()", &names) + &word,
            _ if at < body || random.u8(..12) == 0 => {
                fill(random, TOKENS, &names) + " " + random.choice(["", &word]).unwrap()
            }
            operator if OPERATORS.contains(&operator) => {
                random.choice(OPERATORS).unwrap().to_string()
            }
            "let" | "for" | "if" => fill(random, STATEMENTS, &names) + &word,
            _ if random.bool() => random.choice(&names).unwrap().clone(),
            _ => fill(random, EXPRESSIONS, &names),
        };
    }
    words.join(" ")
}

/// One of `choices`, with a name for each `$` and an expression for each `@`.
fn fill(random: &mut Rng, choices: &str, names: &[String]) -> String {
    let choice = random
        .choice(choices.split(" ;;").collect::<Vec<_>>())
        .unwrap();
    let piece = |c: char| match c {
        '$' => random.choice(names).unwrap().clone(),
        '@' => fill(random, EXPRESSIONS, names),
        _ => c.to_string(),
    };
    choice.chars().map(piece).collect()
}

/// An operator of several characters is one word.
fn flatten(tokens: TokenStream, words: &mut Vec<String>) {
    let mut joint = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                    _ => ("(", ")"),
                };
                words.push(open.to_string());
                flatten(group.stream(), words);
                words.push(close.to_string());
            }
            _ if joint => words.last_mut().unwrap().push_str(&token.to_string()),
            _ => words.push(token.to_string()),
        }
        joint = matches!(token, TokenTree::Punct(p) if p.spacing() == proc_macro2::Spacing::Joint);
    }
}

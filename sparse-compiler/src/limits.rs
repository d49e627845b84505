//! The sizes past which a function is refused. Each keeps this compiler, or the one after it, off its own limits.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Operators and brackets on one path into the function. Parsers recurse that deep, and clang stops at 256.
pub const NESTING: usize = 240;
/// A bracket costs a parser several frames.
const BRACKET: usize = 3;
/// Expansions of one kernel: three `Element` parameters and an index type stay below it.
pub const VARIANTS: usize = 8192;
/// Arms of one `match`, and alternatives of one pattern. They become a chain of `else if`.
pub const ARMS: usize = 128;
/// Members of a tuple, as for the standard library's traits.
pub const TUPLE: usize = 12;
/// Numbers and brackets in a type that nests tuples.
pub const TYPE_SIZE: usize = 64;
/// Numbers that a kernel returns: the slots of a stream's status record.
pub const RESULTS: usize = 16;
/// Elements of a local array, which lives in a thread's registers or stack.
pub const LOCAL_ARRAY: u64 = 1024;
/// Parameters of a kernel. GPUs take 4 KiB of arguments.
pub const PARAMETERS: usize = 128;

/// Helpers that one function names itself. Each takes one of the 128 levels to which rustc nests macros.
pub const IMPORTS: usize = 96;
/// Expressions on one path into a function with its helpers inlined.
pub const INLINED_NESTING: usize = 256;
/// Expressions in a function with its helpers inlined.
pub const INLINED_SIZE: usize = 100_000;
/// Early exits from one function or block, of which each puts the rest into one more `else`.
pub const EXITS: usize = 128;

/// Bounds the depth of the syntax tree from its tokens, without recursion and before anything parses them.
pub fn check_nesting(item: &TokenStream) -> syn::Result<()> {
    let mut pending = vec![(item.clone(), 0)];
    while let Some((stream, outer)) = pending.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let closures_or_generics =
            |run: &[TokenTree]| run.iter().any(|token| is_punct(token, "|<"));
        // A comma inside `<..>` or `|..|` does not end the nesting around it, and each `else` nests once more.
        let mut carried = 0;
        for run in tokens.chunk_by(|last, next| !ends_expression(last, next)) {
            let depth = outer + carried + run.iter().map(weight).sum::<usize>();
            if depth > NESTING {
                let message = "this is nested too deeply or has too many operators: name some of its parts with `let`";
                return Err(syn::Error::new(run[0].span(), message));
            }
            let open =
                run.last().is_some_and(|last| is_punct(last, ",")) && closures_or_generics(run);
            carried = match run.last() {
                Some(last) if is_word(last, "else") => carried + 1 + before_if(run),
                _ if open => carried + 1,
                _ => 0,
            };
            pending.extend(run.iter().filter_map(|token| match token {
                TokenTree::Group(group) => Some((group.stream(), depth + BRACKET - 1)),
                _ => None,
            }));
        }
    }
    Ok(())
}

fn is_punct(token: &TokenTree, among: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if among.contains(punct.as_char()))
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// The weight of what encloses the last `if` of a run, and so its `else` too.
fn before_if(run: &[TokenTree]) -> usize {
    let first = run.iter().rposition(|token| is_word(token, "if"));
    run[..first.unwrap_or(run.len())].iter().map(weight).sum()
}

fn ends_expression(last: &TokenTree, next: &TokenTree) -> bool {
    if is_word(last, "else") && is_word(next, "if") {
        return true;
    }
    let TokenTree::Group(group) = last else {
        return is_punct(last, ";,");
    };
    match (group.delimiter(), next) {
        (Delimiter::Brace, TokenTree::Ident(word)) => {
            word != "else" && word != "as" && word != "in"
        }
        (Delimiter::Brace, TokenTree::Literal(_)) => true,
        (Delimiter::Bracket, _) => is_punct(next, "#"),
        _ => false,
    }
}

fn weight(token: &TokenTree) -> usize {
    const NESTING_WORDS: [&str; 10] = [
        "as", "if", "match", "while", "for", "return", "break", "yield", "become", "box",
    ];
    match token {
        TokenTree::Ident(word) => NESTING_WORDS.iter().any(|nesting| word == nesting).into(),
        TokenTree::Literal(_) => 0,
        TokenTree::Punct(_) | TokenTree::Group(_) => 1,
    }
}

//! Source text as tokens, so that layout and comments never reach a listing.

const OPERATORS: [&str; 8] = ["...", "::", "->", "==", "!=", "++", "&&", "||"];

pub fn is_word(token: &str) -> bool {
    token.starts_with(is_letter)
}

// The quote starts a Rust lifetime.
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

/// Splits C, C++ or Rust, and leaves out the comments.
pub fn split(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while !rest.is_empty() {
        let (token, after) = rest.split_at(length_of_first(rest));
        if !token.starts_with("//") && !token.starts_with("/*") {
            tokens.push(token);
        }
        rest = after.trim_start();
    }
    tokens
}

fn length_of_first(text: &str) -> usize {
    let through = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
    match text.as_bytes() {
        [b'/', b'/', ..] => through("\n"),
        [b'/', b'*', ..] => through("*/"),
        [quote @ b'"', rest @ ..] | [quote @ b'\'', rest @ ..]
            if *quote == b'"' || matches!(rest, [b'\\', ..] | [_, b'\'', ..]) =>
        {
            let mut is_escaped = false;
            let closing = rest.iter().position(|byte| {
                let closes = byte == quote && !is_escaped;
                is_escaped = *byte == b'\\' && !is_escaped;
                closes
            });
            closing.map_or(text.len(), |at| at + 2)
        }
        _ if is_word(text) => text.find(|next| !is_letter(next)).unwrap_or(text.len()),
        _ => match OPERATORS.iter().find(|&operator| text.starts_with(operator)) {
            Some(operator) => operator.len(),
            None => text.ceil_char_boundary(1),
        },
    }
}

/// Joins tokens in one fixed layout.
pub fn spell(tokens: &[&str]) -> String {
    let mut text = String::new();
    let mut last = "";
    for &next in tokens {
        let ends_a_name = is_word(last) || [">", ")", "]", "..."].contains(&last);
        let is_spaced = [",", ";", ":", "=", "->", "+"].contains(&last)
            || ["=", "->", "+"].contains(&next)
            || ends_a_name && (is_word(next) || ["*", "&", "&&"].contains(&next))
            || next == "[" && (last == "mut" || last.starts_with('\''));
        if is_spaced && !text.is_empty() {
            text.push(' ');
        }
        text += next;
        last = next;
    }
    text
}

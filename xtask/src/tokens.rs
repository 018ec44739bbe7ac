//! Source text as tokens, so that layout and comments never reach a listing or a check.

const OPERATORS: [&str; 8] = ["...", "::", "->", "==", "!=", "++", "&&", "||"];

pub fn is_word(token: &str) -> bool {
    token.starts_with(is_letter)
}

// The quote starts a Rust lifetime.
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}

/// Splits C, C++, C# or Rust, and leaves out the comments.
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

/// The names that code uses: none from a comment, a string, or a directive that holds free text.
pub fn names(source: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut rest = source.trim_start();
    while !rest.is_empty() {
        let is_text = |directive: &str| {
            let kinds = ["region", "endregion", "pragma", "error", "warning"];
            kinds.iter().any(|kind| directive.trim_start().starts_with(kind))
        };
        let length = match rest.strip_prefix('#') {
            Some(directive) if is_text(directive) => through(rest, "\n"),
            // It makes a string of what it names.
            _ if rest.starts_with("nameof(") => through(rest, ")"),
            _ => length_of_first(rest),
        };
        let (token, after) = rest.split_at(length);
        names.extend(token.chars().all(is_letter).then_some(token));
        rest = after.trim_start();
    }
    names
}

fn through(text: &str, end: &str) -> usize {
    text.find(end).map_or(text.len(), |at| at + end.len())
}

/// The length of C++'s `R"x(...)x"`, if the text starts with one.
fn length_of_raw_string(text: &str) -> Option<usize> {
    let prefixes = ["R\"", "u8R\"", "uR\"", "UR\"", "LR\""];
    let (delimiter, _) = prefixes.iter().find_map(|one| text.strip_prefix(one))?.split_once('(')?;
    Some(through(text, &format!("){delimiter}\"")))
}

/// The length of a string, if the text starts with one. C#'s `@` turns escapes off, and its `$` lets
/// braces hold code, which can have strings of its own.
fn length_of_string(text: &str) -> Option<usize> {
    #[derive(Clone, Copy)]
    enum In {
        Text { is_verbatim: bool, has_holes: bool },
        Hole,
    }
    let (mut open, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let rest = &text.as_bytes()[at..];
        at += match (open.last().copied(), rest) {
            (Some(In::Text { is_verbatim: false, .. }), [b'\\', ..])
            | (Some(In::Text { is_verbatim: true, .. }), [b'"', b'"', ..])
            | (Some(In::Text { .. }), [b'{', b'{', ..]) => 2,
            (Some(In::Text { .. }), [b'"', ..]) | (Some(In::Hole), [b'}', ..]) => {
                open.pop();
                1
            }
            (Some(In::Text { has_holes: true, .. } | In::Hole), [b'{', ..]) => {
                open.push(In::Hole);
                1
            }
            (Some(In::Text { .. }), _) => 1,
            (Some(In::Hole), [b'\'', _, b'\'', ..]) => 3,
            (_, _) => {
                let marks = &rest[..rest.iter().take_while(|byte| b"$@".contains(byte)).count()];
                if rest.get(marks.len()) == Some(&b'"') {
                    let (is_verbatim, has_holes) = (marks.contains(&b'@'), marks.contains(&b'$'));
                    open.push(In::Text { is_verbatim, has_holes });
                    marks.len() + 1
                } else if open.is_empty() {
                    return None;
                } else {
                    1
                }
            }
        };
        if open.is_empty() {
            break;
        }
    }
    Some(at.min(text.len()))
}

fn length_of_first(text: &str) -> usize {
    if let Some(length) = length_of_raw_string(text).or_else(|| length_of_string(text)) {
        return length;
    }
    match text.as_bytes() {
        [b'/', b'/', ..] => through(text, "\n"),
        [b'/', b'*', ..] => 2 + through(&text[2..], "*/"),
        [b'\'', b'\\', _, ..] => 3 + through(&text[3..], "'"),
        [b'\'', _, b'\'', ..] => 3,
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

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn a_name_in_a_comment_or_a_string_is_not_used() {
        let hiding_places = [
            "// hidden\n",
            "/* a\n hidden() */",
            "/*/ hidden */",
            "#region hidden\n",
            "nameof(Native.hidden)",
            r#""hidden()""#,
            r#""a \" hidden" "\\""#,
            r#""http://hidden""#,
            r#"'"' "hidden" '\'' '\"' "hidden""#,
            r#"@"C:\" "hidden" @"a "" hidden""#,
            r#"$"{{ {(a ? "hidden" : $"{'"'} hidden")} hidden""#,
            r#"$@"{a("hidden")} \" "hidden""#,
            r#"R"x( " )" hidden )x""#,
        ];
        for place in hiding_places {
            let source = format!("before(); {place} after();");
            assert_eq!(names(&source), ["before", "after"], "{source}");
        }
    }
}

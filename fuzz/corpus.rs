//! The corpus has a file for each target, with one input a line, in hexadecimal.

pub(crate) fn decode(text: &str) -> Result<Vec<Vec<u8>>, std::num::ParseIntError> {
    let byte = |digits| u8::from_str_radix(&String::from_utf8_lossy(digits), 16);
    text.lines().map(|line| line.as_bytes().chunks(2).map(byte).collect()).collect()
}

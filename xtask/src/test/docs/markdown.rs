//! The parts of a page that the checks read.

const FENCE: &str = "```";

pub struct Block<'a> {
    pub language: &'a str,
    /// The words after the language.
    pub tags: Vec<&'a str>,
    pub code: &'a str,
}

pub fn blocks(page: &str) -> impl Iterator<Item = Block<'_>> {
    page.split(FENCE).skip(1).step_by(2).map(|block| {
        let (first_line, code) = block.split_once('\n').unwrap_or_default();
        let mut words = first_line.split([' ', ',', '\r']);
        Block { language: words.next().unwrap_or_default(), tags: words.collect(), code }
    })
}

/// The text outside the code blocks, on one line.
pub fn prose(page: &str) -> String {
    page.split(FENCE).step_by(2).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// The relative paths that a page links to or shows, without their anchors.
pub fn linked_paths(page: &str) -> Vec<String> {
    let prose = prose(page);
    let paths = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    paths.filter(|path| !path.is_empty() && !path.contains(':')).map(str::to_owned).collect()
}

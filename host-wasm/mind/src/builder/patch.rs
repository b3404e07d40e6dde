//! Applies a model's search-and-replace blocks. Each has to name exactly one place.

use std::ops::Range;

use snug_schemas::text::shortened;

use crate::data::Tried;

const MAX_BLOCKS: usize = 100;

pub fn apply(html: &str, blocks: &str) -> Tried<String> {
    let blocks = parse(blocks)?;
    if !(1..=MAX_BLOCKS).contains(&blocks.len()) {
        return Err(format!(
            "an edit needs 1 to {MAX_BLOCKS} blocks from `<<<<<<< SEARCH` to `>>>>>>> REPLACE`"
        ));
    }
    let mut html = html.to_owned();
    for (search, replacement) in blocks {
        let place = find(&html, &search)
            .map_err(|cause| format!("this SEARCH text {cause}:\n{}", shortened(&search, 300)))?;
        html.replace_range(place, &replacement);
    }
    Ok(html)
}

fn parse(text: &str) -> Tried<Vec<(String, String)>> {
    let (mut blocks, mut parts) = (Vec::new(), Vec::<Vec<&str>>::new());
    for line in text.lines() {
        match (line.trim(), &mut parts[..]) {
            ("<<<<<<< SEARCH", []) | ("=======", [_]) => parts.push(Vec::new()),
            (">>>>>>> REPLACE", [search, replacement]) => {
                blocks.push((search.join("\n"), replacement.join("\n")));
                parts.clear();
            }
            ("<<<<<<< SEARCH" | ">>>>>>> REPLACE", _) => return Err("an edit block is not whole".to_owned()),
            (_, [.., part]) => part.push(line),
            (_, []) => {}
        }
    }
    if parts.is_empty() { Ok(blocks) } else { Err("the last edit block has no `>>>>>>> REPLACE`".to_owned()) }
}

/// The exact text or, failing that, the same lines with other indentation or line ends.
fn find(html: &str, search: &str) -> Result<Range<usize>, &'static str> {
    const SEVERAL: &str = "is in the app more than once; add lines around it";
    if search.trim().is_empty() {
        return Err("is empty");
    }
    if let Some(start) = html.find(search) {
        return if html.rfind(search) == Some(start) {
            Ok(start..start + search.len())
        } else {
            Err(SEVERAL)
        };
    }
    let filled = |line: &&str| !line.trim().is_empty();
    let wanted: Vec<_> = search.lines().filter(filled).map(str::trim).collect();
    let lines: Vec<_> = html.lines().filter(filled).collect();
    let mut places = lines
        .windows(wanted.len())
        .filter(|place| place.iter().map(|line| line.trim()).eq(wanted.iter().copied()));
    let offset = |line: &str| line.as_ptr().addr() - html.as_ptr().addr();
    match (places.next(), places.next()) {
        (Some(place @ [.., last]), None) => Ok(offset(place[0])..offset(last) + last.len()),
        (Some(_), _) => Err(SEVERAL),
        (None, _) => Err("is not in the app; copy it exactly"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_changes_one_place_or_nothing() {
        let html = "<ul>\r\n  <li>a</li>\r\n\r\n  <li>b</li>\r\n</ul>";
        let edit = |search: &str| {
            super::apply(html, &format!("<<<<<<< SEARCH\n{search}\n=======\nX\n>>>>>>> REPLACE"))
        };
        assert_eq!(edit("<li>a").unwrap(), html.replace("<li>a", "X"));
        assert_eq!(edit("<li>a</li>\n    <li>b</li>").unwrap(), "<ul>\r\nX\r\n</ul>");
        for (search, cause) in [("<li>", "more than once"), ("<li>c", "not in the app"), (" ", "empty")] {
            assert!(edit(search).unwrap_err().contains(cause), "{search}");
        }
        for broken in ["<<<<<<< SEARCH\n<ul>\n=======\nX", "<<<<<<< SEARCH\n<ul>\n>>>>>>> REPLACE", "<ul>"] {
            assert!(super::apply(html, broken).is_err(), "{broken}");
        }
    }
}

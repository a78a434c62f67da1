//! Markdown as a tree of harmless elements. The site builds its page from the tree, and never
//! parses HTML.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use serde::Serialize;

/// Elements nested deeper than this give their text to their parent.
const MOST_DEPTH: usize = 24;
const LINK_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

#[derive(Serialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Serialize)]
pub struct Element {
    tag: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    /// The first number of a numbered list.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
    children: Vec<Node>,
}

impl Element {
    fn new(tag: &'static str) -> Self {
        Self {
            tag,
            href: None,
            start: None,
            children: Vec::new(),
        }
    }

    fn with_text(tag: &'static str, text: &str) -> Self {
        Self {
            children: vec![Node::Text(text.into())],
            ..Self::new(tag)
        }
    }
}

/// Text that is not Markdown, with its lines and columns kept.
pub fn preformatted(text: &str) -> Vec<Node> {
    vec![Node::Element(Element::with_text("pre", text))]
}

/// Raw HTML stays text, and an image becomes its description. A link becomes its label, unless it
/// leads to a web or mail address.
pub fn parse(markdown: &str) -> Vec<Node> {
    let mut document = Vec::new();
    let mut open: Vec<Element> = Vec::new();
    let mut levels_too_deep = 0;
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for event in Parser::new_ext(markdown, options) {
        let node = match event {
            Event::Start(_) if open.len() == MOST_DEPTH => {
                levels_too_deep += 1;
                continue;
            }
            Event::End(_) if levels_too_deep > 0 => {
                levels_too_deep -= 1;
                continue;
            }
            Event::Start(tag) => {
                open.push(element_for(tag));
                continue;
            }
            Event::End(_) => {
                let element = open.pop();
                Node::Element(element.expect("the parser ends only what it has started"))
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Node::Text(text.into_string())
            }
            Event::Code(code) => Node::Element(Element::with_text("code", &code)),
            Event::SoftBreak => Node::Text("\n".into()),
            Event::HardBreak => Node::Element(Element::new("br")),
            Event::Rule => Node::Element(Element::new("hr")),
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => document.push(node),
        }
    }
    document
}

fn element_for(tag: Tag<'_>) -> Element {
    let name = match tag {
        Tag::Link { dest_url, .. } if is_web_or_mail(&dest_url) => {
            return Element {
                href: Some(dest_url.into_string()),
                ..Element::new("a")
            };
        }
        Tag::List(start @ Some(_)) => {
            return Element {
                start,
                ..Element::new("ol")
            };
        }
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Paragraph => "p",
        // The page has its own h1.
        Tag::Heading { level, .. } => match level {
            HeadingLevel::H1 => "h2",
            HeadingLevel::H2 => "h3",
            _ => "h4",
        },
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    Element::new(name)
}

fn is_web_or_mail(address: &str) -> bool {
    let address = address.to_ascii_lowercase();
    LINK_SCHEMES
        .iter()
        .any(|scheme| address.starts_with(scheme))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        let tree = json!(parse(
            "[a](HTTPS://example.invalid)[b](JavaScript:x)![c](https://example.invalid)<i>"
        ));
        let children = json!([
            {"tag": "a", "href": "HTTPS://example.invalid", "children": ["a"]},
            {"tag": "span", "children": ["b"]},
            {"tag": "span", "children": ["c"]},
            "<i>",
        ]);
        assert_eq!(tree, json!([{"tag": "p", "children": children}]));
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_text() {
        let markdown = format!("{} deep\n\nafter", ">".repeat(30_000));
        let tree = serde_json::to_string(&parse(&markdown)).unwrap();
        assert_eq!(tree.matches("blockquote").count(), MOST_DEPTH);
        assert!(
            tree.contains(r#"["deep"]"#) && tree.ends_with(r#"{"tag":"p","children":["after"]}]"#),
            "{tree}"
        );
    }
}

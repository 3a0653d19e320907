//! The system that well-known text names, in OGC's forms and in ESRI's.

use proj4wkt::parser::{Attribute, Processor, parse};

use super::{Crs, Ellipsoid, Horizontal, Understood};

const PROJECTED: [&str; 2] = ["PROJCS", "PROJCRS"];
const GEOGRAPHIC: [&str; 3] = ["GEOGCS", "GEOGCRS", "GEODCRS"];
const LOCAL: [&str; 2] = ["LOCAL_CS", "ENGCRS"];
const VERTICAL: [&str; 3] = ["VERTCS", "VERT_CS", "VERTCRS"];
const UNITS: [&str; 3] = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
/// The parser recurses, so this bounds its stack. Real texts have a few dozen.
const MAX_BRACKETS: usize = 256;

impl Crs {
    pub(in crate::heights) fn from_wkt(text: &str) -> Self {
        let text = text.trim();
        if text.is_empty() {
            return Self::UNNAMED;
        }
        // ESRI lists a vertical system after the horizontal one, with nothing around the two.
        let list = format!("LIST[{text}]");
        let is_shallow = text.matches('[').count() <= MAX_BRACKETS;
        match is_shallow.then(|| parse(&list, &TreeBuilder).ok()).flatten() {
            Some(tree) => Self {
                horizontal: horizontal(&tree, text).map(Some),
                vertical: Ok(vertical(&tree)),
            },
            None => Self {
                horizontal: Err("its system is not in well-known text".into()),
                ..Self::UNNAMED
            },
        }
    }
}

fn horizontal(tree: &Node, text: &str) -> Understood<Horizontal> {
    if let Some(system) = tree.find(&PROJECTED) {
        let text = text
            .split_once("VERTCS[")
            .map_or(text, |(start, _)| start.trim_end().trim_end_matches(','));
        let definition = proj4wkt::wkt_to_projstring(text)
            .map_err(|_| format!("the projection of {:?} is not supported", system.name()))?;
        Ok(Horizontal::from_proj(&definition)?.0)
    } else if let Some(system) = tree.find(&GEOGRAPHIC) {
        let ellipsoid = match system.find(&["SPHEROID", "ELLIPSOID"]).map(|node| &node.numbers[..])
        {
            Some(&[radius, inverse_flattening]) => Ellipsoid::new(radius, inverse_flattening),
            _ => Ellipsoid::WGS_84,
        };
        Ok(Horizontal::Geographic {
            degrees: system.unit().map_or(1.0, f64::to_degrees),
            ellipsoid,
        })
    } else {
        let metres = tree.find(&LOCAL).and_then(Node::unit);
        let metres = metres.ok_or("its system is neither projected nor geographic")?;
        Ok(Horizontal::Planar { metres, projection: None })
    }
}

fn vertical(tree: &Node) -> Option<f64> {
    let system = tree.find(&VERTICAL)?;
    let is_depth = system.children.iter().any(|node| match node.keyword {
        "AXIS" => node.words.iter().skip(1).any(|word| word.eq_ignore_ascii_case("down")),
        "PARAMETER" => node.name() == "Direction" && node.numbers == [-1.0],
        _ => false,
    });
    system.unit().map(|metres| if is_depth { -metres } else { metres })
}

/// A keyword, and what is in its brackets.
#[derive(Default)]
struct Node<'a> {
    keyword: &'a str,
    words: Vec<&'a str>,
    numbers: Vec<f64>,
    children: Vec<Self>,
}

impl Node<'_> {
    fn name(&self) -> &str {
        self.words.first().copied().unwrap_or_default()
    }

    /// The first node with one of `keywords`, depth first.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        let below = || self.children.iter().find_map(|child| child.find(keywords));
        keywords.contains(&self.keyword).then_some(self).or_else(below)
    }

    /// The metres or radians in a system's unit, which it gives itself or with each axis.
    fn unit(&self) -> Option<f64> {
        let is_own = |node: &&Self| node.keyword == "AXIS" || UNITS.contains(&node.keyword);
        let unit = self.children.iter().filter(is_own).find_map(|node| node.find(&UNITS))?;
        unit.numbers.first().copied()
    }
}

struct TreeBuilder;

impl<'a> Processor<'a> for TreeBuilder {
    type Err = std::io::Error;
    type Output = Node<'a>;

    fn process<I>(&self, keyword: &'a str, _: usize, attributes: I) -> std::io::Result<Node<'a>>
    where
        I: Iterator<Item = Attribute<'a, Node<'a>>>,
    {
        let mut node = Node { keyword, ..Node::default() };
        for attribute in attributes {
            match attribute {
                Attribute::Quoted(word) | Attribute::Label(word) => node.words.push(word),
                Attribute::Number(number) => node.numbers.extend(number.parse::<f64>()),
                Attribute::Keyword(_, child) => node.children.push(child),
            }
        }
        Ok(node)
    }
}

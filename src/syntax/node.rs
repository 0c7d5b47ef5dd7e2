//! A value with its line, whether it was written as YAML, JSON or TOML.

use std::ops::Range;
use std::sync::Arc;

/// A YAML value. Aliases share their target, so nested aliases cannot exhaust memory.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub line: usize,
    /// Where a scalar is in the text that was parsed, with its quotes.
    pub span: Range<usize>,
    value: Option<Arc<Value>>,
}

#[derive(Debug)]
pub enum Value {
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    /// Keys and values in turn.
    Map(Vec<Node>),
}

impl Node {
    pub fn new(line: usize, value: Value) -> Self {
        Self { line, span: 0..0, value: Some(Arc::new(value)) }
    }

    pub fn at(self, span: Range<usize>) -> Self {
        Self { span, ..self }
    }

    pub fn scalar(line: usize, text: &str) -> Self {
        Self::new(line, Value::Scalar { text: text.to_owned(), plain: true })
    }

    pub fn of_pairs<'a>(pairs: impl Iterator<Item = (&'a Node, &'a Node)>) -> Self {
        Self::new(1, Value::Map(pairs.flat_map(|(key, value)| [key, value]).cloned().collect()))
    }

    /// A scalar as written; null has no text.
    pub fn text(&self) -> Option<&str> {
        let Value::Scalar { text, plain } = self.value.as_deref()? else { return None };
        let is_null = *plain && matches!(&**text, "" | "~" | "null" | "Null" | "NULL");
        (!is_null).then_some(text)
    }

    /// The text of a scalar without quotes, which YAML may take for a boolean or a number.
    pub fn plain_text(&self) -> Option<&str> {
        let Value::Scalar { plain: true, .. } = self.value.as_deref()? else { return None };
        self.text()
    }

    /// YAML 1.2's booleans: `"false"` and `no` are strings.
    pub fn boolean(&self) -> Option<bool> {
        match self.plain_text()? {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    /// The text of a scalar that YAML types as a string, not as a number or boolean.
    pub fn string(&self) -> Option<&str> {
        let is_number =
            |text: &str| text.parse::<f64>().is_ok() && text.contains(|c: char| c.is_ascii_digit());
        let is_typed = self.boolean().is_some() || self.plain_text().is_some_and(is_number);
        if is_typed { None } else { self.text() }
    }

    pub fn list(&self) -> Option<&[Node]> {
        let Value::List(items) = self.value.as_deref()? else { return None };
        Some(items)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Node, &Node)> {
        let nodes = match self.value.as_deref() {
            Some(Value::Map(nodes)) => nodes.as_slice(),
            _ => &[],
        };
        nodes.chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    }

    /// Every value that some reader could take for `key`: under `<<` first, then repeats in order.
    pub fn all(&self, key: &str) -> Vec<&Node> {
        let under =
            |name| self.pairs().filter(move |(k, _)| k.text() == Some(name)).map(|(_, v)| v);
        let merged =
            under("<<").flat_map(|value| value.list().unwrap_or(std::slice::from_ref(value)));
        merged.flat_map(|map| map.all(key)).chain(under(key)).collect()
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let own = self.pairs().filter(|(name, _)| name.text() == Some(key)).last();
        own.map(|(_, value)| value).or_else(|| self.all(key).pop())
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The texts of a list, or of the node itself.
    pub fn texts(&self) -> impl Iterator<Item = (&Node, &str)> {
        let nodes = self.list().unwrap_or(std::slice::from_ref(self));
        nodes.iter().filter_map(|node| Some((node, node.text()?)))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value.as_deref(), Some(Value::Map(_)))
    }

    /// The whole value on one line, the same however it was laid out.
    pub fn spelled(&self) -> String {
        let quoted =
            |node: &Node| node.string().map_or_else(|| node.spelled(), |text| format!("{text:?}"));
        match self.value.as_deref() {
            Some(Value::List(items)) => {
                format!("[{}]", items.iter().map(quoted).collect::<Vec<_>>().join(", "))
            }
            Some(Value::Map(_)) => {
                let pairs =
                    self.pairs().map(|(key, value)| format!("{}: {}", quoted(key), quoted(value)));
                format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
            }
            _ => self.text().unwrap_or("null").to_owned(),
        }
    }

    /// This node and all values below it. The depth limit bounds the recursion.
    pub fn descendants(&self) -> std::vec::IntoIter<&Node> {
        let children = self.list().unwrap_or_default().iter().chain(self.pairs().map(|(_, v)| v));
        let below = children.flat_map(Node::descendants);
        Vec::from_iter(std::iter::once(self).chain(below)).into_iter()
    }

    /// Every value of `key`, and all values below those.
    pub fn all_below<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.all(key).into_iter().flat_map(Node::descendants)
    }

    /// The strings at any depth.
    pub fn strings(&self) -> impl Iterator<Item = (&Node, &str)> {
        self.descendants().filter_map(|node| Some((node, node.string()?)))
    }
}

//! LLVM's `target datalayout`.

/// Only its byte order has a meaning here. The rest is kept so that two layouts can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataLayout<'a>(&'a str);

impl<'a> DataLayout<'a> {
    /// `None` for the empty string, which leaves the layout to the triple.
    pub fn read(text: &'a str) -> Option<Self> {
        (!text.is_empty()).then_some(DataLayout(text))
    }

    /// The last word on it counts, and LangRef's default is little-endian.
    pub fn is_big_endian(self) -> bool {
        self.0.split('-').rfind(|part| ["e", "E"].contains(part)) == Some("E")
    }
}
